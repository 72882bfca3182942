#pragma once

#include <algorithm>
#include <cstddef>

namespace speechprivacy {

// Decides, frame by frame, whether the input may pass untouched. "Open" means that it may not.
class Gate {
 public:
  // Speech counts for `hold_frames` after it was last heard, and so does a doubt. Shortly after
  // certain speech, it needs log-odds that are `conversation_allowance` lower.
  explicit Gate(std::size_t hold_frames, float conversation_allowance = 0)
      : hold_frames_(hold_frames), conversation_allowance_(conversation_allowance) {
    set_sensitivity(0.5F);
  }

  void set_sensitivity(float sensitivity);

  // `in_doubt` marks a frame whose probability cannot be relied on.
  void process(float speech_probability, bool in_doubt);

  // Makes the last frame speech on another detector's word, which has margins of its own.
  void add_speech() { frames_since_speech_ = std::min(frames_since_speech_, hold_frames_); }

  bool is_open() const { return speech() || frames_since_doubt_ <= hold_frames_; }
  bool speech() const { return speech_lasts(0); }
  // Whether it is certain to count as speech for this many frames more.
  bool speech_lasts(std::size_t frames) const {
    return frames_since_speech_ + frames <= hold_frames_;
  }

 private:
  std::size_t hold_frames_;
  float conversation_allowance_;
  float threshold_ = 0;
  float threshold_in_conversation_ = 0;
  std::size_t conversation_frames_left_ = 0;
  std::size_t frames_since_speech_ = hold_frames_ + 1;
  std::size_t frames_since_doubt_ = 0;
};

}  // namespace speechprivacy
