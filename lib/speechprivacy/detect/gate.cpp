#include "speechprivacy/detect/gate.h"

#include <algorithm>
#include <cmath>

namespace speechprivacy {
namespace {

constexpr float kCertain = 0.95F;
// About three seconds.
constexpr std::size_t kConversationFrames = 200;

float probability_at(float log_odds) { return 1 / (1 + std::exp(-log_odds)); }

}  // namespace

void Gate::set_sensitivity(float sensitivity) {
  // Equal steps in sensitivity are equal steps in the odds.
  const float log_odds = std::lerp(1.0F, -2.0F, sensitivity);
  threshold_ = probability_at(log_odds);
  threshold_in_conversation_ = probability_at(log_odds - conversation_allowance_);
}

void Gate::process(float speech_probability, bool in_doubt) {
  if (speech_probability > kCertain) {
    conversation_frames_left_ = kConversationFrames;
  } else if (conversation_frames_left_ > 0) {
    --conversation_frames_left_;
  }
  const float threshold = conversation_frames_left_ > 0 ? threshold_in_conversation_ : threshold_;
  const auto aged = [&](std::size_t frames) { return std::min(frames, hold_frames_) + 1; };
  frames_since_speech_ = speech_probability < threshold ? aged(frames_since_speech_) : 0;
  frames_since_doubt_ = in_doubt ? 0 : aged(frames_since_doubt_);
}

}  // namespace speechprivacy
