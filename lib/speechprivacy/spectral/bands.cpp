#include "speechprivacy/spectral/bands.h"

#include <algorithm>
#include <numeric>
#include <type_traits>

#include "speechprivacy/stream/sums.h"
#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

// Calls `visit(band, first_bin, width)` for each band within `bins`. Whole bands get their width
// as a constant, so that the loops around and inside `visit` vectorise.
template <class Visit>
void for_each_band(std::size_t bins, Visit visit) {
  std::size_t first_band = 0;
  std::size_t first_bin = 0;
  const auto run = [&]<std::size_t kWidth>(std::size_t bands) {
    const std::size_t reached = std::min(bands * kWidth, bins - first_bin);
    const std::size_t whole = reached / kWidth;
    for (std::size_t i = 0; i < whole; ++i) {
      visit(first_band + i, first_bin + i * kWidth, std::integral_constant<std::size_t, kWidth>{});
    }
    if (reached % kWidth != 0) {
      visit(first_band + whole, first_bin + whole * kWidth, reached % kWidth);
    }
    first_band += bands;
    first_bin += reached;
  };
  with_wide_vectors([&] {
    run.template operator()<1>(64);
    run.template operator()<2>(32);
    run.template operator()<4>(32);
    run.template operator()<kHighBandBins>(kBands - kNetworkBands);
  });
}

}  // namespace

void measure_band_power(std::span<const Bin> spectrum, Bands& power) {
  const std::span<const float> parts = parts_of(spectrum);
  power.fill(0);
  for_each_band(spectrum.size() - 1, [&](std::size_t band, std::size_t first, auto width) {
    const std::span<const float> within = parts.subspan(2 * first, 2 * width);
    power[band] = dot(within, within) / static_cast<float>(width);
  });
}

void gather_into_bands(std::span<const float> bins, Bands& means) {
  for_each_band(bins.size(), [&](std::size_t band, std::size_t first, auto width) {
    means[band] =
        std::accumulate(&bins[first], &bins[first] + width, 0.0F) / static_cast<float>(width);
  });
}

void spread_over_bins(const Bands& values, std::span<float> bins) {
  for_each_band(bins.size() - 1, [&](std::size_t band, std::size_t first, auto width) {
    std::fill_n(&bins[first], std::size_t{width}, values[band]);
  });
  bins.back() = 0;
}

void add_weighted(const Bands& weights, std::span<const Bin> spectrum, std::span<Bin> sum) {
  RealFft::Samples by_part;
  for_each_band(spectrum.size() - 1, [&](std::size_t band, std::size_t first, auto width) {
    std::fill_n(&by_part[2 * first], 2 * width, weights[band]);
  });
  const std::span<const float> from = parts_of(spectrum.first(spectrum.size() - 1));
  const std::span<float> to = parts_to_change(sum);
  with_wide_vectors([&] {
    for (std::size_t part = 0; part < from.size(); ++part) {
      to[part] += by_part[part] * from[part];
    }
  });
}

}  // namespace speechprivacy
