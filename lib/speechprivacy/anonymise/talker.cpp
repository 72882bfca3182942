#include "speechprivacy/anonymise/talker.h"

#include <algorithm>
#include <cmath>

#include "speechprivacy/spectral/stft.h"

namespace speechprivacy {
namespace {

// Formants rise by about this many octaves with each octave of usual pitch.
constexpr float kFormantsPerPitch = 0.24F;
// The average adult counts as much as this many frames, or the first vowel would be taken out too.
constexpr float kPriorFrames = 18;
// 2.4 s of voice, so that a talker who takes over without a pause is soon learned.
constexpr float kMemoryFrames = 150;
// A slip of the tracker by an octave counts as little more than half of one.
constexpr float kLargestPitchVariance = 0.3F;
constexpr float kLeastPitchVariance = 0.005F;

}  // namespace

float tract_scale(float pitch_octaves) {
  return std::exp2(kFormantsPerPitch * std::clamp(pitch_octaves, -0.7F, 0.9F));
}

Articulation Talker::hear(std::span<const float> power, const Pitch& pitch) {
  const float usual_hz = kMiddlePitchHz * std::exp2(pitch_octaves_);
  const float spacing = std::lerp(usual_hz, pitch.hz, pitch.periodicity) / kNominalBinHz;
  const Envelope envelope = measure_envelope(power, spacing, tract_scale(pitch_octaves_));

  // Only voiced frames teach, so that noise and pauses do not.
  const float weight = pitch.periodicity * pitch.periodicity;
  voiced_frames_ = std::min(voiced_frames_ + weight, kMemoryFrames);
  const float rate = weight / (voiced_frames_ + kPriorFrames);
  const float octaves = std::log2(pitch.hz / kMiddlePitchHz);
  pitch_octaves_ += weight / (voiced_frames_ + 1) * (octaves - pitch_octaves_);
  const float rise = octaves - pitch_octaves_;
  pitch_variance_ += rate * (std::min(rise * rise, kLargestPitchVariance) - pitch_variance_);

  Articulation articulation{
      .loudness = loudness_of(envelope),
      .intonation =
          std::clamp(rise / std::sqrt(pitch_variance_ + kLeastPitchVariance), -2.0F, 2.0F),
      .periodicity = pitch.periodicity};
  const float level = level_of(envelope);
  for (std::size_t i = 0; i < envelope.size(); ++i) {
    spectrum_[i] += rate * (envelope[i] - level - spectrum_[i]);
    articulation.shape[i] = envelope[i] - level - spectrum_[i];
  }
  return articulation;
}

}  // namespace speechprivacy
