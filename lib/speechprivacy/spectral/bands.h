#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "speechprivacy/spectral/fft.h"

namespace speechprivacy {

// Bands are one bin wide up to 2 kHz, where harmonics are resolved, then two up to 4 kHz, then
// four up to 8 kHz, where the network's range ends. Above that they are 32 bins (1 kHz) wide.
inline constexpr std::size_t kNetworkBands = 128;
inline constexpr std::size_t kBands = kNetworkBands + 48;
inline constexpr std::size_t kNetworkBins = 256;
inline constexpr std::size_t kHighBandBins = 32;

inline constexpr std::array<std::size_t, 8> kBandsPerKilohertz{32, 32, 16, 16, 8, 8, 8, 8};

// One value for each band.
using Bands = std::array<float, kBands>;

// Mean power per bin. Bands that the spectrum does not reach get zero.
void measure_band_power(std::span<const Bin> spectrum, Bands& power);

// The mean of one value for each bin, over the bands that `bins` reach.
void gather_into_bands(std::span<const float> bins, Bands& means);

// Gives each bin its band's value. The bin at half the sample rate gets zero.
void spread_over_bins(const Bands& values, std::span<float> bins);

// Adds each bin of `spectrum` but the last to `sum`, times its band's weight.
void add_weighted(const Bands& weights, std::span<const Bin> spectrum, std::span<Bin> sum);

}  // namespace speechprivacy
