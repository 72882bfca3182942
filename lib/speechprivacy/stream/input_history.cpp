#include "speechprivacy/stream/input_history.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "speechprivacy/stream/prefetch.h"
#include "speechprivacy/stream/sums.h"
#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

// 24 dB over full scale.
constexpr float kHighestPeak = 16;
// At -160 dB the network hears only silence, but speech could still be turned up.
constexpr float kLowestPeak = 1e-8F;

bool is_faulty(std::span<const float> hop) {
  // As integers, magnitudes keep their order, and infinity and NaN come after them all.
  std::int32_t peak = 0;
  for (const float value : hop) {
    peak = std::max(peak, std::bit_cast<std::int32_t>(value) & INT32_MAX);
  }
  return peak > std::bit_cast<std::int32_t>(kHighestPeak) ||
         (peak > 0 && peak < std::bit_cast<std::int32_t>(kLowestPeak));
}

}  // namespace

InputHistory::InputHistory(int channels, std::size_t hop_samples, std::size_t hops)
    : channels_(channels),
      hop_samples_(hop_samples),
      hops_(hops),
      samples_(hops * channels_ * hop_samples),
      sums_(hops * channels_) {}

void InputHistory::prefetch() const {
  speechprivacy::prefetch(hops_, sums_);
  for (std::size_t channel = 0; channel < channels_; ++channel) {
    speechprivacy::prefetch(samples(hops_.size() - 1, channel), samples(0, channel));
  }
}

void InputHistory::push(const InputHop& input) {
  newest_ = newest_ + 1 == hops_.size() ? 0 : newest_ + 1;
  bool faulty = input.faulty;
  with_constant_channels(channels_, [&](auto channels) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      float* stored = &samples_[(newest_ * channels + channel) * hop_samples_];
      for (std::size_t i = 0; i < hop_samples_; ++i) {
        stored[i] = input.samples[i * channels + channel];
      }
      // The finite values beside a fault are seldom sound either, and would mislead the network.
      if (is_faulty({stored, hop_samples_})) {
        std::fill_n(stored, hop_samples_, 0.0F);
        faulty = true;
      }
      // In double, a constant offset comes out exactly, and digital silence stays silence.
      sums_[newest_ * channels + channel] = sum_of<double>({stored, hop_samples_});
    }
  });
  hops_[newest_] = {
      .real_samples = input.real_samples, .faulty = faulty, .activity = input.activity};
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
