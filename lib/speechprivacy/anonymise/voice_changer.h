#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "speechprivacy/anonymise/voice.h"
#include "speechprivacy/scrub/random.h"

namespace speechprivacy {

// A Voice that starts a new turn after each long pause.
class VoiceChanger {
 public:
  // `random` must outlive this.
  VoiceChanger(VoiceMethod method, std::size_t bins, Random& random);

  // One of these for every frame, with speech or without.
  void add_to(std::span<Bin> spectrum, std::span<const Bin> speech);
  void rest();

 private:
  // 0.8 s, which is longer than most pauses within a sentence.
  static constexpr std::size_t kPauseFrames = 50;

  std::unique_ptr<Voice> voice_;
  float peak_energy_ = 0;
  std::size_t quiet_frames_ = kPauseFrames;
};

}  // namespace speechprivacy
