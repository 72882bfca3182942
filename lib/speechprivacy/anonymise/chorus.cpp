#include "speechprivacy/anonymise/chorus.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace speechprivacy {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
// Unrelated copies add in power.
constexpr float kCopyGain = std::numbers::inv_sqrt3_v<float>;

float wrapped(float phase) { return phase - 2 * kPi * std::floor(phase / (2 * kPi) + 0.5F); }

}  // namespace

Chorus::Chorus(std::size_t bins) : spectrum_(bins), previous_(bins), power_(bins) {
  phase_leads_.fill(std::vector<float>(bins));
}

void Chorus::add_to(std::span<Bin> spectrum, std::span<const Bin> speech) {
  std::swap(previous_, spectrum_);
  std::ranges::copy(speech, spectrum_.begin());
  std::ranges::transform(spectrum_, power_.begin(), [](Bin bin) { return std::norm(bin); });
  // A partial is a hill in the spectrum. Moved whole, it keeps the window's shape and stays a tone.
  for (std::size_t first = 1; first < power_.size();) {
    std::size_t peak = first;
    while (peak + 1 < power_.size() && power_[peak + 1] > power_[peak]) {
      ++peak;
    }
    std::size_t end = peak + 1;
    while (end < power_.size() && power_[end] <= power_[end - 1]) {
      ++end;
    }
    shift_partial(first, peak, end, spectrum);
    first = end;
  }
}

void Chorus::shift_partial(std::size_t first, std::size_t peak, std::size_t end,
                           std::span<Bin> shifted) {
  // Over one hop, a tone's phase advances by pi for each bin of its frequency.
  const float advance = std::arg(spectrum_[peak] * std::conj(previous_[peak]));
  const float frequency =
      static_cast<float>(peak) + wrapped(advance - (peak % 2 == 0 ? 0 : kPi)) / kPi;
  for (std::size_t copy = 0; copy < kRatios.size(); ++copy) {
    const float shift = (kRatios[copy] - 1) * frequency;
    const float lead = wrapped(phase_leads_[copy][peak] + kPi * shift);
    const std::ptrdiff_t whole_bins = std::lround(shift);
    // The sign keeps the phase at the centre of the frame, where the window is.
    const Bin turn = std::polar(kCopyGain, lead) * (whole_bins % 2 == 0 ? 1.0F : -1.0F);
    for (std::size_t bin = first; bin < end; ++bin) {
      phase_leads_[copy][bin] = lead;
      const std::ptrdiff_t target = static_cast<std::ptrdiff_t>(bin) + whole_bins;
      if (target > 0 && target + 1 < std::ssize(shifted)) {
        shifted[target] += times(turn, spectrum_[bin]);
      }
    }
  }
}

}  // namespace speechprivacy
