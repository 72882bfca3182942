#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>

#include "serve/health/status.h"
#include "serve/relay/microphone.h"
#include "serve/relay/mount.h"
#include "serve/relay/video_path.h"

namespace speechprivacy::serve {

// Carries one connection's packets to the mount. Pictures wait for the filter, so that both tracks
// leave together and stay in step even for a viewer that goes by their arrival.
class Relay {
 public:
  // Describes the mount for the camera's formats, `input`. `audio_problem` says why it has no
  // audio.
  Relay(const StreamConfig& config, const Formats& input, const std::string& audio_problem,
        Mount& mount, Monitor& monitor);
  // Sends what is still held.
  ~Relay();
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;

  void take(Track track, const RtpPacket& packet, double arrival_s);
  void take(Track track, const SenderReport& report, double arrival_s);

  // Filters the audio that has come, and sends what is due.
  void advance(double now_s);

  // When the track last brought something of use.
  std::optional<double> latest_s(Track track) const { return latest_s_[track]; }
  // Why the latest audio packet was dropped, or empty.
  const std::string& audio_fault() const { return audio_fault_; }

 private:
  struct Held {
    double due_s;
    Unit unit;
  };

  Formats plan_output() const;
  void take_video(const RtpPacket& packet, double arrival_s);
  void take_audio(const RtpPacket& packet, double arrival_s);
  void cover_missing_audio(double picture_s);
  void hold(Unit&& unit, double due_s);
  void release(double now_s);
  void warn_once(const std::string& text);
  void note_audio_fault(const std::string& fault);
  void set_audio_problem(const std::string& problem);

  const StreamConfig& config_;
  Formats input_;
  Mount& mount_;
  Monitor& monitor_;
  Timeline timeline_;
  std::optional<VideoPath> video_;
  std::optional<Microphone> microphone_;
  std::optional<AudioPath> audio_;
  double delay_s_ = 0;
  std::array<std::deque<Held>, kTracks> held_;
  std::size_t held_bytes_ = 0;
  std::array<std::optional<double>, kTracks> latest_s_;

  // The time of the first picture since there last was sound.
  std::optional<double> soundless_since_s_;
  bool covering_ = false;
  std::string audio_fault_;
  std::set<std::string> warnings_;

  // Since the monitor was last told.
  std::array<std::uint64_t, kTracks> packets_{};
  std::uint64_t lost_packets_ = 0;
  std::uint64_t dropped_audio_packets_ = 0;
};

}  // namespace speechprivacy::serve
