#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "speechprivacy/stream/activity.h"

namespace speechprivacy {

// What became of one hop of the stream, which is about 16 ms.
struct HopReport {
  // In samples since the processor was made.
  std::uint64_t position = 0;
  std::size_t samples = 0;
  float speech_probability = 0;
  // Speech, with the margins that the gate leaves before and after it.
  bool speech = false;
  // Speech, or a reason to doubt the detector, such as the start of the stream.
  bool gate_open = false;
  bool touched = false;
  // A channel was silenced for values that were not finite, or far out of range.
  bool faulty = false;

  Activity activity() const {
    return speech ? Activity::kSpeech : (gate_open ? Activity::kDoubt : Activity::kNoSpeech);
  }
};

// Called from within `process` and `drain`, before the hop's samples come out.
using HopObserver = std::function<void(const HopReport&)>;

}  // namespace speechprivacy
