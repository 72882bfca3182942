#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "serve/rtsp/rtp.h"

namespace speechprivacy::serve {

// Turns one track's RTP timestamps into seconds that neither wrap nor jump, and relates them to
// our clock and to the camera's wall clock.
class TrackClock {
 public:
  explicit TrackClock(int clock_hz) : clock_hz_(clock_hz) {}

  bool started() const { return started_; }
  int clock_hz() const { return clock_hz_; }

  double follow(std::uint32_t timestamp, double arrival_s) {
    const double elapsed_s = started_ ? arrival_s - arrival_s_ : 0;
    const double step_s = seconds_at(timestamp) - seconds_at(timestamp_);
    if (started_ && step_s > -kLongestJumpS && step_s < elapsed_s + kLongestJumpS) {
      ticks_ += static_cast<std::int32_t>(timestamp - timestamp_);
    } else if (started_) {
      ticks_ += std::max(1LL, std::llround(elapsed_s * clock_hz_));
      report_.reset();
    }
    started_ = true;
    timestamp_ = timestamp;
    arrival_s_ = arrival_s;
    note_lag(arrival_s - seconds_at(timestamp));
    return seconds_at(timestamp);
  }

  // Our clock less the track's. The network only ever adds delay, so the least of late counts.
  double lag_s() const { return std::min(least_lag_s_, earlier_least_lag_s_); }

  void take(const SenderReport& report) { report_ = report; }

  // The camera's wall clock less the track's.
  std::optional<double> wall_offset_s() const {
    return started_ && report_ ? std::optional(report_->ntp_s - seconds_at(report_->timestamp))
                               : std::nullopt;
  }

 private:
  static constexpr double kLongestJumpS = 3;
  static constexpr double kWindowS = 1;
  static constexpr int kFewestInWindow = 10;

  double seconds_at(std::uint32_t timestamp) const {
    return static_cast<double>(ticks_ + static_cast<std::int32_t>(timestamp - timestamp_)) /
           clock_hz_;
  }

  void note_lag(double lag_s) {
    if (++in_window_ > kFewestInWindow && arrival_s_ > window_start_s_ + kWindowS) {
      earlier_least_lag_s_ = least_lag_s_;
      least_lag_s_ = lag_s;
      window_start_s_ = arrival_s_;
      in_window_ = 0;
    }
    least_lag_s_ = std::min(least_lag_s_, lag_s);
  }

  int clock_hz_;
  bool started_ = false;
  std::uint32_t timestamp_ = 0;
  std::int64_t ticks_ = 0;
  double arrival_s_ = 0;
  double least_lag_s_ = INFINITY;
  double earlier_least_lag_s_ = INFINITY;
  double window_start_s_ = 0;
  int in_window_ = 0;
  std::optional<SenderReport> report_;
};

// Where a stream's timeline stands, so that the next connection can carry it on.
struct TimelinePosition {
  // Our clock less the timeline.
  double lag_s = 0;
  double latest_picture_s = 0;
};

// Puts one connection's tracks on the stream's timeline. That runs with the video's clock, so that
// pictures keep their intervals, or else with ours. Audio is placed by when it arrives, which
// follows a drifting clock, and that is corrected by the camera's sender reports.
class Timeline {
 public:
  Timeline(const TimelinePosition& position, int video_hz, int audio_hz)
      : position_(position), video_(video_hz), audio_(audio_hz) {}

  const TimelinePosition& position() const { return position_; }

  double place_video(std::uint32_t timestamp, double arrival_s) {
    const bool is_first = !video_.started();
    const double own_s = video_.follow(timestamp, arrival_s);
    if (is_first) {
      const double start_s =
          std::max(arrival_s - position_.lag_s, position_.latest_picture_s + kShortestOutageS);
      video_offset_s_ = std::round(start_s * video_.clock_hz()) / video_.clock_hz();
      reports_rule_until_s_ = arrival_s + kReportsRuleS;
    }
    position_.lag_s = video_.lag_s() - video_offset_s_;
    position_.latest_picture_s = std::max(position_.latest_picture_s, own_s + video_offset_s_);
    return own_s + video_offset_s_;
  }

  // Returns seconds on the audio's own clock, for `place_audio`.
  double follow_audio(std::uint32_t timestamp, double arrival_s) {
    const double own_s = audio_.follow(timestamp, arrival_s);
    const auto audio_wall_s = audio_.wall_offset_s();
    const auto video_wall_s = video_.wall_offset_s();
    if (audio_wall_s && video_wall_s && arrival_s < reports_rule_until_s_) {
      const double bias_s = (*audio_wall_s - *video_wall_s) - (audio_.lag_s() - video_.lag_s());
      bias_s_ = std::abs(bias_s) < kLargestBiasS ? bias_s : 0;
    }
    return own_s;
  }

  double place_audio(double own_s) const {
    return own_s + audio_.lag_s() - position_.lag_s + bias_s_;
  }

  // What was learned of the audio's timing no longer holds after it has stopped.
  void forget_audio() { audio_ = TrackClock(audio_.clock_hz()); }

  void take(Track track, const SenderReport& report, double arrival_s) {
    // An old report of the audio's would undo what arrivals have shown of its drift since.
    if (track == kAudio || !video_.wall_offset_s()) {
      reports_rule_until_s_ = arrival_s + kReportsRuleS;
    }
    (track == kVideo ? video_ : audio_).take(report);
  }

 private:
  static constexpr double kShortestOutageS = 0.04;
  static constexpr double kReportsRuleS = 1;
  // Reports that contradict the arrivals by more are wrong, as those of many cameras are.
  static constexpr double kLargestBiasS = 1;

  TimelinePosition position_;
  TrackClock video_;
  TrackClock audio_;
  double video_offset_s_ = 0;
  double bias_s_ = 0;
  double reports_rule_until_s_ = 0;
};

}  // namespace speechprivacy::serve
