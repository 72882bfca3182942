#pragma once

#include <span>

#include "speechprivacy/anonymise/envelope.h"
#include "speechprivacy/anonymise/pitch.h"

namespace speechprivacy {

// Pitch is counted in octaves from here, which lies between a man's and a woman's.
inline constexpr float kMiddlePitchHz = 155;

// How much higher than the average's the formants of a voice with that usual pitch are. Pitch tells
// the length of the vocal tract within a syllable, which the formants themselves do not.
float tract_scale(float pitch_octaves);

// What is left of a frame once all that is constant about its talker is taken out.
struct Articulation {
  // Against the talker's long-term spectrum and the frame's own level, for an average vocal tract.
  Envelope shape{};
  float loudness = 0;
  // In standard deviations from the talker's usual pitch.
  float intonation = 0;
  float periodicity = 0;
};

// Learns what is constant about a talker, starting from an average adult.
class Talker {
 public:
  // `power` is by bin, as for `measure_envelope`.
  Articulation hear(std::span<const float> power, const Pitch& pitch);

  const Envelope& spectrum() const { return spectrum_; }

 private:
  float voiced_frames_ = 0;
  float pitch_octaves_ = 0;
  float pitch_variance_ = 0.06F;
  Envelope spectrum_ = average_envelope();
};

}  // namespace speechprivacy
