#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "speechprivacy/stream/activity.h"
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

  // Says what a detector upstream found in the input from here on, if there is one.
  virtual void mark(std::optional<Activity> /*activity*/) {}

  // Takes whole samples and returns how many it wrote: as many as it took, less those that fill
  // the delay. `output` is as long as `input` and does not overlap it.
  //
  // A processor that separates also writes the same samples of the talkers to `speech`, in mono.
  // Pass it with every call or with none.
  virtual std::size_t process(std::span<const float> input, std::span<float> output,
                              std::span<float> speech = {}) = 0;

  // Writes what is held back and returns the number of samples, at most `latency_samples()`.
  // More input may follow; what was learned about the scene stays.
  virtual std::size_t drain(std::span<float> output, std::span<float> speech = {}) = 0;
};

}  // namespace speechprivacy
