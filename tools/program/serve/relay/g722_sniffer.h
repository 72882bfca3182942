#pragma once

#include <bitset>
#include <cstddef>

#include "serve/rtsp/rtp.h"

namespace speechprivacy::serve {

// Notices G.722 that is announced as G.711. It has the same byte rate and clock, sounds like noise,
// and so would pass bit for bit. G.722 never uses the four lowest codes of its lower band, whereas
// G.711 cannot be loud and varied for long without those bit patterns.
class G722Sniffer {
 public:
  bool finds_g722_in(ByteView payload) {
    for (std::size_t at = 0; at < payload.size() && !is_g711_; ++at) {
      is_g711_ = (payload[at] & kLowCodeBits) == 0;
      if ((payload[at] & kQuietBit) == 0) {
        ++loud_bytes_;
        loud_values_.set(payload[at]);
      }
    }
    return !is_g711_ && loud_bytes_ >= kFewestLoudBytes &&
           loud_values_.count() >= kFewestLoudValues;
  }

 private:
  static constexpr int kLowCodeBits = 0x3C;
  // In both laws, it is clear from -24 dBFS up.
  static constexpr int kQuietBit = 0x40;
  static constexpr std::size_t kFewestLoudBytes = 200;
  // A tone in step with the samples has only a few.
  static constexpr std::size_t kFewestLoudValues = 16;

  bool is_g711_ = false;
  std::size_t loud_bytes_ = 0;
  std::bitset<256> loud_values_;
};

}  // namespace speechprivacy::serve
