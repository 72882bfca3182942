#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "serve/relay/timeline.h"
#include "serve/relay/unit.h"
#include "serve/rtsp/sdp.h"

namespace speechprivacy::serve {

// Takes a stream's packets to one viewer. Its calls never block.
class Outlet {
 public:
  virtual ~Outlet() = default;
  virtual void add(Track track, bool is_rtcp, ByteView packet) = 0;
  virtual void flush() = 0;

  // Why its owner should disconnect the viewer, or null.
  std::atomic<const char*> ended = nullptr;
};

// A stream as viewers see it. It outlives connections to the camera, and changes of policy, and
// holds only what may be served. Any thread may call it.
class Mount {
 public:
  struct Description {
    Formats formats;
    // Changes when viewers of the previous description could not go on.
    std::uint64_t generation = 0;

    // False until the camera has answered once.
    bool is_known() const { return formats[kVideo] || formats[kAudio]; }
  };

  // Where a new viewer's tracks begin.
  struct Start {
    std::array<std::uint32_t, kTracks> timestamps{};
    std::array<std::optional<std::uint16_t>, kTracks> sequences;
  };

  Mount();

  Description description() const;
  std::size_t viewers() const;
  TimelinePosition position() const;

  // Returns how many viewers it had to end.
  std::size_t describe(const Formats& formats);
  // `delay_s` is how long after their own time the units come.
  void deliver(std::vector<Unit>& units, const TimelinePosition& position, double delay_s);
  // Pictures from here on do not continue those before.
  void interrupt();
  // Sends reports, which pair the tracks and keep viewers through an outage. Call every second.
  void report();

  // Calls `announce` before anything is sent. False if `generation` has passed.
  bool join(Outlet& outlet, std::uint64_t generation,
            const std::function<void(const Start&)>& announce);
  void leave(Outlet& outlet);

 private:
  struct Member {
    Outlet* outlet;
    bool awaits_key;
    // The wall clock less the timeline, fixed so that the viewer's times never jump.
    double ntp_offset_s;
  };

  struct Counters {
    std::uint32_t ssrc = 0;
    std::uint16_t next_sequence = 0;
    std::uint32_t packets = 0;
    std::uint32_t octets = 0;
  };

  std::uint32_t timestamp_at(Track track, double time_s) const;
  double playing_s() const;
  void stamp(Unit& unit);
  void send(Member& member, const Unit& unit);
  void send_reports(const Member& member);
  void keep(Unit&& unit);

  mutable std::mutex mutex_;
  Description description_;
  TimelinePosition position_;
  double delay_s_ = 0;
  double latest_audio_s_ = 0;
  bool awaits_key_ = true;
  std::array<Counters, kTracks> counters_;
  std::vector<Member> members_;
  // Everything since the latest keyframe, or nothing.
  std::deque<Unit> recent_;
  std::size_t recent_bytes_ = 0;
};

}  // namespace speechprivacy::serve
