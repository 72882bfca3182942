#include "speechprivacy/stream/input_history.h"

#include <cmath>

#include "speechprivacy/stream/sums.h"

namespace speechprivacy {

InputHistory::InputHistory(int channels, std::size_t hop_samples, std::size_t hops)
    : channels_(channels),
      hop_samples_(hop_samples),
      hops_(hops),
      samples_(hops * channels_ * hop_samples),
      sums_(hops * channels_) {}

void InputHistory::push(std::span<const float> interleaved, std::size_t real_samples) {
  newest_ = newest_ + 1 == hops_.size() ? 0 : newest_ + 1;
  int faults = 0;
  for (std::size_t channel = 0; channel < channels_; ++channel) {
    float* stored = &samples_[(newest_ * channels_ + channel) * hop_samples_];
    for (std::size_t i = 0; i < hop_samples_; ++i) {
      const float value = interleaved[i * channels_ + channel];
      // NaN fails the comparison too.
      const bool sound = std::abs(value) <= kLargestValue;
      stored[i] = sound ? value : 0.0F;
      faults += sound ? 0 : 1;
    }
    // In double, a constant offset comes out exactly, and digital silence stays silence.
    sums_[newest_ * channels_ + channel] = sum_of<double>({stored, hop_samples_});
  }
  hops_[newest_] = {.real_samples = real_samples, .faulty = faults > 0};
}

float InputHistory::offset(std::size_t channel) const {
  double sum = 0;
  std::size_t count = 0;
  for (std::size_t i = 0; i < hops_.size(); ++i) {
    sum += sums_[i * channels_ + channel];
    count += hops_[i].real_samples;
  }
  return count == 0 ? 0.0F : static_cast<float>(sum / static_cast<double>(count));
}

}  // namespace speechprivacy
