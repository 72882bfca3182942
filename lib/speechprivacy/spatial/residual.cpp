#include "speechprivacy/spatial/residual.h"

namespace speechprivacy {
namespace {

// A memory of about one second.
constexpr float kRate = 0.016F;
// A residual 100 dB down is the rounding error of a channel that only repeats the reference.
constexpr float kRoundingPowerRatio = 1e-10F;
constexpr float kLeastPower = 1e-30F;

}  // namespace

std::span<const Bin> Residual::process(std::span<const Bin> channel,
                                       std::span<const Bin> reference) {
  for (std::size_t bin = 0; bin < residual_.size(); ++bin) {
    cross_[bin] += kRate * (times(channel[bin], std::conj(reference[bin])) - cross_[bin]);
    reference_power_[bin] += kRate * (std::norm(reference[bin]) - reference_power_[bin]);
    const Bin left =
        channel[bin] - times(cross_[bin] / (reference_power_[bin] + kLeastPower), reference[bin]);
    const bool real = std::norm(left) > kRoundingPowerRatio * std::norm(channel[bin]);
    residual_[bin] = left * (real ? 1.0F : 0.0F);
  }
  return residual_;
}

}  // namespace speechprivacy
