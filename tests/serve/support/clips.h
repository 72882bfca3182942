#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/signals.h"

// What the mock cameras play, encoded and packetised once by ffmpeg. In each loop someone talks,
// and then a beep starts just as the picture goes black.
namespace speechprivacy::test {

// A whole number of frames in nearly every codec.
inline constexpr double kLoopS = 3.84;

struct Clip {
  struct Packet {
    std::int64_t ticks;
    bool marker;
    std::vector<std::uint8_t> payload;
  };

  // "m=…" and the attributes after it.
  std::string sdp;
  int payload_type = 0;
  int clock_hz = 90000;
  std::int64_t loop_ticks = 0;
  std::vector<Packet> packets;
};

// `codec` is ffmpeg's options after "-c:v".
[[gnu::no_dangling]] const Clip& video_clip(const std::string& codec,
                                            const std::string& size = "160x120");
// A clip of other than kLoopS still loops with the video, and so makes the audio's clock drift.
[[gnu::no_dangling]] const Clip& audio_clip(const std::string& codec, int rate_hz,
                                            double seconds = kLoopS);

const Clip& h264();
const Clip& h265();
const Clip& mjpeg();
// 2 Mb/s, with a keyframe every 1.92 s.
const Clip& heavy_h264();
const Clip& pcma();
const Clip& aac();

// The most of its amplitude that any half second of the talker has anywhere in `heard`.
double speech_through(const Signal& heard);
int beeps_in(const Signal& heard);

}  // namespace speechprivacy::test
