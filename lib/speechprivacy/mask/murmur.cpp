#include "speechprivacy/mask/murmur.h"

#include <algorithm>
#include <cmath>

#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

constexpr float kBinHz = 31.25F;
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

float resonance(float distance) { return 1 / (1 + distance * distance); }

}  // namespace

void Murmur::set_level_db(float level_db) {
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
  Powers own{};
  const auto harmonics = static_cast<int>((kBins - 2) * kBinHz / voice.now.pitch_hz);
  for (int harmonic = 1; harmonic <= harmonics; ++harmonic) {
    const float hz = static_cast<float>(harmonic) * voice.now.pitch_hz;
    float tract = 0.15F * resonance(hz / 250);
    for (const float formant_hz : voice.now.formants_hz) {
      tract += resonance((hz - formant_hz) / kFormantHalfWidthHz);
    }
    const float wall = resonance(hz / kWallCornerHz);
    const float power = tract * wall * wall;
    const auto below = static_cast<std::size_t>(hz / kBinHz);
    const float beyond = hz / kBinHz - static_cast<float>(below);
    own[below] += power * (1 - beyond);
    own[below + 1] += power * beyond;
  }
  const float loudness = voice.stress * 4 * voice.phase * (1 - voice.phase);
  const float scale = loudness / sum_of(own);
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    powers[bin] += scale * own[bin];
  }
}

void Murmur::add_to(std::span<Bin> spectrum, bool on) {
  if (on) {
    fade_position_ = std::min(fade_position_ + 2, kFadeFrames);
  } else if (fade_position_ == 0 || --fade_position_ == 0) {
    return;
  }
  Powers direct{};
  for (std::size_t i = 0; i < voices_.size(); ++i) {
    advance(voices_[i], kUsualPitchesHz[i]);
    add_harmonics(voices_[i], direct);
  }
  // Random phases under harmonic magnitudes are what a room makes of a distant voice.
  const float fade = static_cast<float>(fade_position_) / kFadeFrames;
  Powers magnitudes;
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    reverberation_[bin] += (1 - kRoomDecay) * (direct[bin] - reverberation_[bin]);
    magnitudes[bin] = fade * std::sqrt(unit_power_ * reverberation_[bin]);
  }
  random_.add_noise(magnitudes, spectrum);
}

}  // namespace speechprivacy
