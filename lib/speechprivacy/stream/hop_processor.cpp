#include "speechprivacy/stream/hop_processor.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "speechprivacy/stream/denormals.h"
#include "speechprivacy/stream/prefetch.h"

namespace speechprivacy {

HopProcessor::HopProcessor(const AudioFormat& format, std::size_t hop_samples,
                           std::size_t latency_hops, Activity unmarked)
    : format_(checked(format)),
      hop_samples_(hop_samples),
      latency_hops_(latency_hops),
      unmarked_(unmarked),
      activity_(unmarked),
      input_hop_(hop_samples * format.channels),
      output_hop_(input_hop_.size()),
      speech_hop_(hop_samples) {}

std::size_t HopProcessor::process(std::span<const float> input, std::span<float> output,
                                  std::span<float> speech) {
  const std::size_t channels = format_.channels;
  if (input.size() % channels != 0 || !has_room(input.size() / channels, output, speech)) {
    throw std::invalid_argument("process needs whole samples, and room for as many in the output");
  }
  prefetch(input_hop_, output_hop_);
  const ScopedFlushToZero flush_to_zero;
  std::size_t written = 0;
  while (!input.empty()) {
    const std::size_t count = std::min(input.size() / channels, hop_samples_ - filled_samples_);
    std::copy_n(input.data(), count * channels, &input_hop_[filled_samples_ * channels]);
    input = input.subspan(count * channels);
    hop_activity_ = std::max(hop_activity_, activity_);
    if (held_samples_ == latency_samples()) {
      copy_out(filled_samples_, count, written, output, speech);
      written += count;
    } else {
      held_samples_ += count;
    }
    filled_samples_ += count;
    if (filled_samples_ == hop_samples_) {
      finish_hop(!speech.empty());
    }
  }
  return written;
}

std::size_t HopProcessor::drain(std::span<float> output, std::span<float> speech) {
  const std::size_t total = held_samples_;
  if (!has_room(total, output, speech)) {
    throw std::invalid_argument("drain needs room for every sample that is held back");
  }
  const ScopedFlushToZero flush_to_zero;
  // A stream shorter than the delay has not yet pushed its first sample to the output.
  std::size_t to_skip = latency_samples() - total;
  for (std::size_t written = 0; written < total;) {
    const std::size_t skipped = std::min(to_skip, hop_samples_ - filled_samples_);
    const std::size_t first = filled_samples_ + skipped;
    const std::size_t count = std::min(hop_samples_ - first, total - written);
    copy_out(first, count, written, output, speech);
    to_skip -= skipped;
    written += count;
    if (written < total) {
      std::ranges::fill(std::span(input_hop_).subspan(filled_samples_ * format_.channels), 0.0F);
      finish_hop(!speech.empty());
    }
  }
  held_samples_ = 0;
  return total;
}

void HopProcessor::finish_hop(bool wants_speech) {
  process_hop({.input = {.samples = input_hop_,
                         .real_samples = std::exchange(filled_samples_, 0),
                         .activity = std::exchange(hop_activity_, Activity::kNoSpeech)},
               .output = output_hop_,
               .speech = wants_speech ? speech_hop_ : std::span<float>()});
}

void HopProcessor::copy_out(std::size_t first, std::size_t count, std::size_t to,
                            std::span<float> output, std::span<float> speech) const {
  const std::size_t channels = format_.channels;
  std::copy_n(output_hop_.data() + first * channels, count * channels, &output[to * channels]);
  if (!speech.empty()) {
    std::copy_n(speech_hop_.data() + first, count, &speech[to]);
  }
}

bool HopProcessor::has_room(std::size_t samples, std::span<float> output,
                            std::span<float> speech) const {
  return output.size() >= samples * format_.channels &&
         (speech.empty() || speech.size() >= samples);
}

}  // namespace speechprivacy
