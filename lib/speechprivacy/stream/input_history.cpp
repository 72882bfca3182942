#include "speechprivacy/stream/input_history.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "speechprivacy/stream/sums.h"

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

void InputHistory::push(const InputHop& input) {
  newest_ = newest_ + 1 == hops_.size() ? 0 : newest_ + 1;
  bool faulty = input.faulty;
  for (std::size_t channel = 0; channel < channels_; ++channel) {
    float* stored = &samples_[(newest_ * channels_ + channel) * hop_samples_];
    for (std::size_t i = 0; i < hop_samples_; ++i) {
      stored[i] = input.samples[i * channels_ + channel];
    }
    // The finite values beside a fault are seldom sound either, and would mislead the network.
    if (is_faulty({stored, hop_samples_})) {
      std::fill_n(stored, hop_samples_, 0.0F);
      faulty = true;
    }
    // In double, a constant offset comes out exactly, and digital silence stays silence.
    sums_[newest_ * channels_ + channel] = sum_of<double>({stored, hop_samples_});
  }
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
