#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <deque>

#include "media/libav.h"

namespace speechprivacy::redact {

// The time of each sample of a track, whose timestamps may jump and drift. It remembers only the
// recent past, so its size does not grow with the recording.
class TrackClock {
 public:
  explicit TrackClock(int rate_hz) : rate_hz_(rate_hz) {}

  bool started() const { return !anchors_.empty(); }

  void anchor(std::int64_t position, std::int64_t time_us) {
    // Less than this is the rounding of a container that counts in milliseconds.
    constexpr std::int64_t kToleranceUs = 2000;
    constexpr std::int64_t kRememberedS = 30;
    if (!started() || std::abs(time_of(position) - time_us) > kToleranceUs) {
      anchors_.push_back({position, time_us});
    }
    while (anchors_.size() > 1 && anchors_[1].position + kRememberedS * rate_hz_ < position) {
      anchors_.pop_front();
    }
  }

  // In microseconds. The clock must have started.
  std::int64_t time_of(std::int64_t position) const {
    const auto after = std::ranges::upper_bound(anchors_, position, {}, &Anchor::position);
    const Anchor& anchor = after == anchors_.begin() ? *after : *std::prev(after);
    return anchor.time_us + av_rescale(position - anchor.position, AV_TIME_BASE, rate_hz_);
  }

 private:
  struct Anchor {
    std::int64_t position;
    std::int64_t time_us;
  };

  int rate_hz_;
  std::deque<Anchor> anchors_;
};

}  // namespace speechprivacy::redact
