#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/stream/processor.h"

namespace speechprivacy {

// A Processor for subclasses that work on hops of one fixed size.
class HopProcessor : public Processor {
 public:
  AudioFormat format() const final { return format_; }
  std::size_t latency_samples() const final { return (delay_hops_ + 1) * hop_samples_; }
  std::size_t process(std::span<const float> input, std::span<float> output) final;
  std::size_t drain(std::span<float> output) final;

 protected:
  HopProcessor(const AudioFormat& format, std::size_t hop_samples, std::size_t delay_hops);

  // Takes a hop and writes the one taken `delay_hops` calls earlier. Only the first
  // `real_samples` are the stream's; the zeros after them pad a drain.
  virtual void process_hop(std::span<const float> input, std::size_t real_samples,
                           std::span<float> output) = 0;

 private:
  AudioFormat format_;
  std::size_t hop_samples_;
  std::size_t delay_hops_;
  std::vector<float> input_hop_;
  std::vector<float> output_hop_;
  std::size_t filled_samples_ = 0;
  std::size_t held_samples_ = 0;
};

}  // namespace speechprivacy
