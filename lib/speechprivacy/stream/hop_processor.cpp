#include "speechprivacy/stream/hop_processor.h"

#include <algorithm>
#include <stdexcept>

#include "speechprivacy/stream/denormals.h"

namespace speechprivacy {

HopProcessor::HopProcessor(const AudioFormat& format, std::size_t hop_samples,
                           std::size_t delay_hops)
    : format_(checked(format)),
      hop_samples_(hop_samples),
      delay_hops_(delay_hops),
      input_hop_(hop_samples * format.channels),
      output_hop_(input_hop_.size()) {}

std::size_t HopProcessor::process(std::span<const float> input, std::span<float> output) {
  const std::size_t channels = format_.channels;
  if (input.size() % channels != 0 || output.size() < input.size()) {
    throw std::invalid_argument("process needs whole samples, and room for as many in the output");
  }
  const ScopedFlushToZero flush_to_zero;
  std::size_t written = 0;
  while (!input.empty()) {
    const std::size_t count = std::min(input.size() / channels, hop_samples_ - filled_samples_);
    const std::size_t offset = filled_samples_ * channels;
    std::copy_n(input.data(), count * channels, &input_hop_[offset]);
    input = input.subspan(count * channels);
    if (held_samples_ == latency_samples()) {
      std::copy_n(&output_hop_[offset], count * channels, &output[written * channels]);
      written += count;
    } else {
      held_samples_ += count;
    }
    filled_samples_ += count;
    if (filled_samples_ == hop_samples_) {
      process_hop(input_hop_, hop_samples_, output_hop_);
      filled_samples_ = 0;
    }
  }
  return written;
}

std::size_t HopProcessor::drain(std::span<float> output) {
  const std::size_t channels = format_.channels;
  const std::size_t total = held_samples_;
  if (output.size() < total * channels) {
    throw std::invalid_argument("drain needs room for every sample that is held back");
  }
  const ScopedFlushToZero flush_to_zero;
  // A stream shorter than the delay has not yet pushed its first sample to the output.
  std::size_t to_skip = latency_samples() - total;
  std::size_t written = 0;
  while (written < total) {
    const std::size_t skipped = std::min(to_skip, hop_samples_ - filled_samples_);
    const std::size_t first = filled_samples_ + skipped;
    const std::size_t count = std::min(hop_samples_ - first, total - written);
    std::copy_n(output_hop_.data() + first * channels, count * channels,
                &output[written * channels]);
    to_skip -= skipped;
    written += count;
    if (written < total) {
      std::ranges::fill(std::span(input_hop_).subspan(filled_samples_ * channels), 0.0F);
      process_hop(input_hop_, filled_samples_, output_hop_);
    }
    filled_samples_ = 0;
  }
  held_samples_ = 0;
  return total;
}

}  // namespace speechprivacy
