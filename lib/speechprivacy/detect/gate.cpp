#include "speechprivacy/detect/gate.h"

#include <algorithm>
#include <cmath>

namespace speechprivacy {

void Gate::set_sensitivity(float sensitivity) {
  // Equal steps in sensitivity are equal steps in the odds.
  const float log_odds = std::lerp(1.0F, -2.0F, sensitivity);
  threshold_ = 1 / (1 + std::exp(-log_odds));
}

void Gate::process(float speech_probability, bool in_doubt) {
  const auto aged = [&](std::size_t frames) { return std::min(frames, hold_frames_) + 1; };
  frames_since_speech_ = speech_probability < threshold_ ? aged(frames_since_speech_) : 0;
  frames_since_doubt_ = in_doubt ? 0 : aged(frames_since_doubt_);
}

}  // namespace speechprivacy
