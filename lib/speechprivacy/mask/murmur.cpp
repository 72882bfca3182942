#include "speechprivacy/mask/murmur.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/sums.h"
#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

constexpr std::array<float, 3> kUsualPitchesHz{110, 155, 205};
constexpr float kFormantHalfWidthHz = 70;
constexpr float kWallCornerHz = 900;
// The share of the way to its target that a voice moves in one frame.
constexpr float kGlide = 0.3F;
// Power left after one frame in a room with an RT60 of 0.5 s.
constexpr float kRoomDecay = 0.64F;
constexpr float kPauseChance = 0.2F;
constexpr float kLeastStress = 0.4F;
// Mean loudness of a voice: a parabola's 2/3, by the mean stress, outside pauses.
constexpr float kMeanLoudness = 2.0F / 3 * (1 + kLeastStress) / 2 * (1 - kPauseChance);

float resonance(float hz, float centre_hz, float half_width_hz) {
  return half_width_hz * half_width_hz /
         (half_width_hz * half_width_hz + (hz - centre_hz) * (hz - centre_hz));
}

}  // namespace

void Murmur::set_level_db(float level_db) {
  if (std::exchange(level_db_, level_db) == level_db) {
    return;
  }
  // Noise of unit power has this sum over its 256 bins below 8 kHz.
  const float full_scale = kOverlapPowerLoss * kUnitNoiseBinPower * 256;
  const float mean_sum = static_cast<float>(voices_.size()) * kMeanLoudness;
  unit_power_ = full_scale * std::pow(10.0F, level_db / 10) / mean_sum;
}

void Murmur::advance(Voice& voice, float usual_pitch_hz) {
  voice.phase += voice.phase_step;
  if (voice.phase >= 1) {
    voice.phase = 0;
    voice.phase_step = kNominalHopMs / random_.uniform(130, 330);
    voice.stress = random_.uniform(0, 1) < kPauseChance ? 0 : random_.uniform(kLeastStress, 1);
    voice.target = {
        usual_pitch_hz * random_.uniform(0.85F, 1.25F),
        {random_.uniform(300, 800), random_.uniform(900, 2100), random_.uniform(2300, 2900)}};
  }
  voice.now.pitch_hz = std::lerp(voice.now.pitch_hz, voice.target.pitch_hz, kGlide / 2);
  for (std::size_t i = 0; i < voice.now.formants_hz.size(); ++i) {
    voice.now.formants_hz[i] =
        std::lerp(voice.now.formants_hz[i], voice.target.formants_hz[i], kGlide);
  }
}

void Murmur::add_harmonics(const Voice& voice, Powers& powers) {
  constexpr int kMostHarmonics = 32;
  const float spacing = voice.now.pitch_hz / kNominalBinHz;
  const int harmonics = std::min(kMostHarmonics, static_cast<int>((kBins - 2) / spacing));
  const auto [first_hz, second_hz, third_hz] = voice.now.formants_hz;
  std::array<float, kMostHarmonics> own;
  for (int i = 0; i < harmonics; ++i) {
    const float hz = static_cast<float>(i + 1) * voice.now.pitch_hz;
    const float tract = 0.15F * resonance(hz, 0, 250) +
                        resonance(hz, first_hz, kFormantHalfWidthHz) +
                        resonance(hz, second_hz, kFormantHalfWidthHz) +
                        resonance(hz, third_hz, kFormantHalfWidthHz);
    const float wall = resonance(hz, 0, kWallCornerHz);
    own[i] = tract * wall * wall;
  }
  const float loudness = voice.stress * 4 * voice.phase * (1 - voice.phase);
  const float scale = loudness / sum_of(std::span(own).first(harmonics));
  for (int i = 0; i < harmonics; ++i) {
    const float place = static_cast<float>(i + 1) * spacing;
    const auto below = static_cast<int>(place);
    const float beyond = place - static_cast<float>(below);
    powers[below] += scale * own[i] * (1 - beyond);
    powers[below + 1] += scale * own[i] * beyond;
  }
}

bool Murmur::add_to(std::span<Bin> spectrum, bool on) {
  if (on) {
    fade_position_ = std::min(fade_position_ + 2, kFadeFrames);
  } else if (fade_position_ > 0) {
    --fade_position_;
  }
  if (fade_position_ == 0) {
    return false;
  }
  with_wide_vectors([&] { sound(spectrum); });
  return true;
}

void Murmur::sound(std::span<Bin> spectrum) {
  // The room smooths the voices so much that every second frame of them is enough.
  moves_ = !moves_;
  if (moves_) {
    direct_.fill(0);
  }
  for (std::size_t i = 0; i < voices_.size(); ++i) {
    advance(voices_[i], kUsualPitchesHz[i]);
    if (moves_) {
      add_harmonics(voices_[i], direct_);
    }
  }
  // Random phases under harmonic magnitudes are what a room makes of a distant voice.
  const float fade = static_cast<float>(fade_position_) / kFadeFrames;
  Powers magnitudes;
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    reverberation_[bin] += (1 - kRoomDecay) * (direct_[bin] - reverberation_[bin]);
    magnitudes[bin] = fade * std::sqrt(unit_power_ * reverberation_[bin]);
  }
  random_.add_noise(magnitudes, spectrum);
}

}  // namespace speechprivacy
