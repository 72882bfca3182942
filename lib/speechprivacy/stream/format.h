#pragma once

#include <cstddef>
#include <cstdint>

namespace speechprivacy {

inline constexpr int kMinRateHz = 8000;
inline constexpr int kMaxRateHz = 96000;
inline constexpr int kMaxChannels = 8;

// Throughout the library a "sample" is one instant of every channel, and a "frame" is one
// window of the short-time Fourier transform. Channels are interleaved.
struct AudioFormat {
  int rate_hz = 0;
  int channels = 0;

  bool operator==(const AudioFormat&) const = default;
};

// Returns `format`, or throws std::invalid_argument naming the limit that it breaks.
AudioFormat checked(const AudioFormat& format);

}  // namespace speechprivacy
