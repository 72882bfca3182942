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

  void take(const SenderReport& report) {
    const double span_s = report_ ? report.ntp_s - report_->ntp_s : 0;
    if (report_ && std::abs(span_s) < kShortestReportSpanS) {
      return;
    }
    drift_.reset();
    if (report_) {
      const double ticked_s = seconds_at(report.timestamp) - seconds_at(report_->timestamp);
      const double drift = span_s / ticked_s - 1;
      drift_ = std::abs(drift) < kLargestDrift ? std::optional(drift) : std::nullopt;
    }
    report_ = report;
  }

  // The camera's wall clock less the track's, at the latest packet.
  std::optional<double> wall_offset_s() const {
    if (!started_ || !report_) {
      return std::nullopt;
    }
    const double reported_s = seconds_at(report_->timestamp);
    return report_->ntp_s - reported_s + drift_.value_or(0) * (seconds_at(timestamp_) - reported_s);
  }

  // Whether two reports have shown how that changes.
  bool knows_drift() const { return report_ && drift_; }

 private:
  static constexpr double kLongestJumpS = 3;
  static constexpr double kWindowS = 1;
  static constexpr int kFewestInWindow = 10;
  static constexpr double kShortestReportSpanS = 2;
  static constexpr double kLargestDrift = 0.02;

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
  std::optional<double> drift_;
};

// Where a stream's timeline stands, so that the next connection can carry it on.
struct TimelinePosition {
  // Our clock less the timeline.
  double lag_s = 0;
  double latest_picture_s = 0;
};

// Puts one connection's tracks on the stream's timeline. That runs with the video's clock, so that
// pictures keep their intervals, or else with ours. Audio is placed by the camera's sender
// reports, and by when it arrives while those are missing or wrong.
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
    const bool completes_pair = !video_.wall_offset_s();
    (track == kVideo ? video_ : audio_).take(report);
    // One report holds only briefly, since the audio's clock may drift.
    if (track == kAudio || completes_pair) {
      reports_rule_until_s_ = arrival_s + (audio_.knows_drift() ? kLongestRuleS : kReportsRuleS);
    }
  }

 private:
  static constexpr double kShortestOutageS = 0.04;
  static constexpr double kReportsRuleS = 1;
  static constexpr double kLongestRuleS = 20;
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
