#pragma once

#include <array>
#include <cstddef>

#include "speechprivacy/anonymise/talker.h"
#include "speechprivacy/anonymise/vocoder.h"

namespace speechprivacy {

// A made-up talker. What is random about it spans the ways in which real talkers differ, so that
// an attacker who learns to ignore it has to ignore the real talker too.
class PseudoVoice {
 public:
  explicit PseudoVoice(Random& random);

  // `talker_spectrum` only tells which bands the channel carries.
  VocoderFrame say(const Articulation& articulation, const Envelope& talker_spectrum,
                   Random& random);

  // The broadest features of a shape, such as its tilt, which set one kind of sound from another.
  static constexpr std::size_t kFeatures = 6;

 private:
  Envelope accented(Envelope shape) const;
  float next_pitch_hz(const Articulation& articulation, Random& random);

  float pitch_octaves_;
  float pitch_range_octaves_;
  float breathiness_;
  float breathy_above_bins_;
  // Where each point of the envelope goes, in bins.
  Envelope places_{};
  Envelope spectrum_{};
  // The colour that each feature adds.
  std::array<Envelope, kFeatures> accent_{};

  float intonation_ = 0;
  float melody_ = 0;
  float melody_target_ = 0;
  float frames_to_next_target_ = 0;
};

}  // namespace speechprivacy
