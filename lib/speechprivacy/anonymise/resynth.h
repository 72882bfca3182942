#pragma once

#include <cstddef>
#include <span>

#include "speechprivacy/anonymise/pitch.h"
#include "speechprivacy/anonymise/pseudo_voice.h"
#include "speechprivacy/anonymise/talker.h"
#include "speechprivacy/anonymise/vocoder.h"
#include "speechprivacy/anonymise/voice.h"

namespace speechprivacy {

// Takes speech apart into envelope, pitch and aperiodicity, removes what is constant about the
// talker, and rebuilds it as a pseudo-voice that is drawn for each turn.
class Resynth final : public Voice {
 public:
  // `random` must outlive this.
  Resynth(std::size_t bins, Random& random);

  void start_turn() override;
  void add_to(std::span<Bin> spectrum, std::span<const Bin> speech) override;

 private:
  Random& random_;
  std::size_t bins_;
  PitchTracker pitch_tracker_;
  Talker talker_;
  PseudoVoice voice_;
  Vocoder vocoder_;
};

}  // namespace speechprivacy
