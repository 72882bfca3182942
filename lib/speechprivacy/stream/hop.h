#pragma once

#include <cstddef>
#include <span>

#include "speechprivacy/stream/activity.h"

namespace speechprivacy {

// A fixed number of interleaved samples.
struct InputHop {
  std::span<const float> samples;
  // Only so many are the stream's; the zeros after them pad a drain.
  std::size_t real_samples = 0;
  // The greatest that any of them was marked with.
  Activity activity = Activity::kNoSpeech;
  // An earlier stage has already silenced a fault in it.
  bool faulty = false;
};

struct Hop {
  InputHop input;
  std::span<float> output;
  // Mono, and empty unless the caller asked for it.
  std::span<float> speech;
};

}  // namespace speechprivacy
