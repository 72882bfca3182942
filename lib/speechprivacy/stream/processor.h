#pragma once

#include <cstddef>
#include <span>

#include "speechprivacy/stream/format.h"

namespace speechprivacy {

// A stream filter that holds audio back. Output sample n is input sample n, processed: the delay
// shows only in when it comes out. Results do not depend on how the input is cut into blocks.
//
// `process` and `drain` neither allocate nor lock. An instance serves one thread at a time.
class Processor {
 public:
  virtual ~Processor() = default;

  virtual AudioFormat format() const = 0;

  // How many samples are held back once the stream has run for that long.
  virtual std::size_t latency_samples() const = 0;

  // Takes whole samples and returns how many it wrote: as many as it took, less those that fill
  // the delay. `output` is as long as `input` and does not overlap it.
  virtual std::size_t process(std::span<const float> input, std::span<float> output) = 0;

  // Writes what is held back and returns the number of samples, at most `latency_samples()`.
  // More input may follow; what was learned about the scene stays.
  virtual std::size_t drain(std::span<float> output) = 0;
};

}  // namespace speechprivacy
