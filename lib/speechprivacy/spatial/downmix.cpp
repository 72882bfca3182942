#include "speechprivacy/spatial/downmix.h"

#include <algorithm>
#include <cmath>

#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

// A memory of about one second.
constexpr float kRate = 0.016F;
// A channel 40 dB under the loudest would only dilute the mix.
constexpr float kDeadPowerRatio = 1e-4F;
// Polarity flips only on clear evidence, either way.
constexpr float kClearCorrelation = 0.7F;

float real_product(const Spectrum& a, const Spectrum& b) { return dot(parts_of(a), parts_of(b)); }

}  // namespace

void Downmix::process(std::span<const Spectrum> channels, bool may_adapt, std::span<Bin> mix) {
  if (may_adapt) {
    adapt(channels);
  }
  std::ranges::fill(mix, Bin{});
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const float weight = gain_ * polarities_[channel];
    for (std::size_t bin = 0; bin < mix.size(); ++bin) {
      mix[bin] += weight * channels[channel][bin];
    }
  }
}

void Downmix::adapt(std::span<const Spectrum> channels) {
  const std::size_t count = channels.size();
  for (std::size_t c = 0; c < count; ++c) {
    power_[c] += kRate * (real_product(channels[c], channels[c]) - power_[c]);
  }
  const float least_live = kDeadPowerRatio * *std::ranges::max_element(power_);
  const auto is_live = [&](float power) { return power >= least_live; };
  const auto powers = std::span(power_).first(count);
  const auto lead = std::ranges::find_if(powers, is_live) - powers.begin();
  gain_ = 1 / static_cast<float>(std::ranges::count_if(powers, is_live));
  for (std::size_t c = 0; c < count; ++c) {
    correlation_[c] += kRate * (real_product(channels[c], channels[lead]) - correlation_[c]);
    const bool clear = std::abs(correlation_[c]) >
                       kClearCorrelation * std::sqrt(power_[c]) * std::sqrt(power_[lead]);
    polarities_[c] = clear ? std::copysign(1.0F, correlation_[c]) : polarities_[c];
  }
}

}  // namespace speechprivacy
