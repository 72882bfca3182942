#include "speechprivacy/score/resample.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>

#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

constexpr double kRejectionDb = 60;
// Kaiser's formulas for that rejection, with a transition band a tenth of the pass band.
constexpr double kBeta = 0.1102 * (kRejectionDb - 8.7);
constexpr double kHalfLengthInZeros = (kRejectionDb - 8) / 28.714 * 20;

// The filter's taps from its centre outwards, at the rate `zero_spacing` times the lower one.
std::vector<double> half_filter(std::size_t zero_spacing) {
  const auto spacing = static_cast<double>(zero_spacing);
  const double half_length = std::ceil(kHalfLengthInZeros * spacing);
  std::vector<double> taps(static_cast<std::size_t>(half_length) + 1);
  for (std::size_t i = 0; i < taps.size(); ++i) {
    const double angle = std::numbers::pi * static_cast<double>(i) / spacing;
    const double edge = static_cast<double>(i) / half_length;
    taps[i] = (i == 0 ? 1 : std::sin(angle) / angle) *
              std::cyl_bessel_i(0, kBeta * std::sqrt(1 - edge * edge));
  }
  return taps;
}

}  // namespace

std::vector<float> resample_for_scoring(std::span<const float> signal, int from_hz, int to_hz) {
  const std::size_t up = to_hz / std::gcd(from_hz, to_hz);
  const std::size_t down = from_hz / std::gcd(from_hz, to_hz);
  if (up == down) {
    return {signal.begin(), signal.end()};
  }
  const std::vector<double> half = half_filter(std::max(up, down));
  const double gain =
      static_cast<double>(up) / (2 * std::reduce(half.begin(), half.end()) - half[0]);

  // One row of taps for each place between two input samples at which an output can fall.
  const std::size_t reach = half.size() / up + 1;
  const std::size_t width = 2 * reach + 1;
  std::vector<float> rows(up * width);
  for (std::size_t phase = 0; phase < up; ++phase) {
    for (std::size_t i = 0; i < width; ++i) {
      const std::size_t centre = reach * up + phase;
      const std::size_t distance = std::max(i * up, centre) - std::min(i * up, centre);
      rows[phase * width + i] =
          distance < half.size() ? static_cast<float>(gain * half[distance]) : 0;
    }
  }

  std::vector<float> output((signal.size() * up + down - 1) / down);
  for (std::size_t i = 0; i < output.size(); ++i) {
    const std::size_t centre = i * down / up;
    const std::size_t first = std::max(centre, reach) - reach;
    const std::size_t end = std::min(centre + reach + 1, signal.size());
    output[i] = dot(signal.subspan(first, end - first),
                    std::span(rows).subspan(i * down % up * width + first + reach - centre));
  }
  return output;
}

}  // namespace speechprivacy
