#include "speechprivacy/spatial/reference.h"

#include <algorithm>

#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

// A memory of about one second.
constexpr float kRate = 0.016F;
// Against the loudest channel, one loses its place at -20 dB and wins it at -14 dB.
constexpr float kLosingPowerRatio = 0.01F;
constexpr float kWinningPowerRatio = 0.04F;

}  // namespace

void ReferenceChannel::adapt(std::span<const Spectrum> channels) {
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const std::span<const float> parts = parts_of(channels[channel]);
    power_[channel] += kRate * (dot(parts, parts) - power_[channel]);
  }
  const float loudest = *std::ranges::max_element(power_);
  const auto qualifies = [&](std::size_t channel) {
    return power_[channel] >=
           (channel == index_ ? kLosingPowerRatio : kWinningPowerRatio) * loudest;
  };
  std::size_t first = 0;
  while (!qualifies(first)) {
    ++first;
  }
  index_ = first;
}

}  // namespace speechprivacy
