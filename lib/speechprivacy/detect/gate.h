#pragma once

#include <cstddef>

namespace speechprivacy {

// Decides, frame by frame, whether the input may pass untouched. "Open" means that it may not.
class Gate {
 public:
  // Speech counts for this long after it was last heard, and so does a doubt: 256 ms.
  static constexpr std::size_t kHoldFrames = 16;

  void set_sensitivity(float sensitivity);

  // `in_doubt` marks a frame whose probability cannot be relied on.
  void process(float speech_probability, bool in_doubt);

  bool is_open() const { return speech() || frames_since_doubt_ <= kHoldFrames; }
  bool speech() const { return frames_since_speech_ <= kHoldFrames; }
  std::size_t frames_since_speech() const { return frames_since_speech_; }

 private:
  float threshold_ = 0;
  std::size_t frames_since_speech_ = kHoldFrames + 1;
  std::size_t frames_since_doubt_ = 0;
};

}  // namespace speechprivacy
