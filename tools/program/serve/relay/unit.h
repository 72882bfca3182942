#pragma once

#include <functional>
#include <vector>

#include "serve/rtsp/rtp.h"

namespace speechprivacy::serve {

// A picture, or a frame of processed audio, in packets for viewers.
struct Unit {
  struct Packet {
    Bytes bytes;
    // Viewers are shown the camera's losses as a gap in the sequence numbers.
    int lost_before = 0;
  };

  Track track = kVideo;
  // On the stream's timeline, which both tracks share and which runs on across outages.
  double time_s = 0;
  // A decoder can start with this picture.
  bool key = false;
  std::size_t bytes = 0;
  std::vector<Packet> packets{};

  void add(ByteView payload, bool marker, int lost_before = 0) {
    packets.push_back({make_rtp(payload, marker), lost_before});
    bytes += sizeof(Packet) + packets.back().bytes.size();
  }
};

using UnitSink = std::function<void(Unit&&)>;

// Of a picture, of those kept for new viewers, and of those that wait for the audio.
inline constexpr std::size_t kMostHeldBytes = 8 << 20;

}  // namespace speechprivacy::serve
