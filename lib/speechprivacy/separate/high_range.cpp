#include "speechprivacy/separate/high_range.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

#include "speechprivacy/detect/features.h"
#include "speechprivacy/stream/sums.h"
#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

using Slices = HighRange::Slices;

constexpr std::size_t kSlicesPerKilohertz = 4;
// The top of the network's range starts at 4 kHz.
constexpr std::size_t kFirstTopSlice = 4 * kSlicesPerKilohertz;
constexpr float kSmoothing = 0.2F;
// A gain that has been learned fades by 5 dB a second.
constexpr float kFading = 1.02F;
// So that it is gone within seconds, even if a codec left a band empty.
constexpr float kLeastGain = 1e-5F;
constexpr float kCertainShare = 0.5F;

// Speech is taken to be at most this much denser in a high band than...
constexpr float kOverAnyKilohertz = 2;
constexpr float kOverItsCopy = 4;
constexpr float kOverTheTop = 4;
// No copy is denser than its original.
constexpr float kMostGain = 1 / kOverItsCopy;
// An event is what rises this far over the floor at the top, and may be this much denser above.
constexpr float kEventOverFloor = 3;
constexpr float kEventOverTheTop = 10;

// The mean of `value(band)` over each slice.
template <class Value>
Slices sliced(Value value) {
  Slices slices{};
  std::size_t band = 0;
#pragma GCC unroll 32
  for (std::size_t slice = 0; slice < slices.size(); ++slice) {
    const std::size_t bands = kBandsPerKilohertz[slice / kSlicesPerKilohertz] / kSlicesPerKilohertz;
    for (const std::size_t end = band + bands; band < end; ++band) {
      slices[slice] += value(band);
    }
    slices[slice] /= static_cast<float>(bands);
  }
  return slices;
}

float mean_at_top(const Slices& slices) {
  return sum_of(std::span(slices).subspan(kFirstTopSlice)) /
         static_cast<float>(slices.size() - kFirstTopSlice);
}

float densest_kilohertz(const Slices& slices) {
  float densest = 0;
  for (std::size_t first = 0; first < slices.size(); first += kSlicesPerKilohertz) {
    densest = std::max(densest, sum_of(std::span(slices).subspan(first, kSlicesPerKilohertz)));
  }
  return densest / kSlicesPerKilohertz;
}

// By halves, since compilers do not vectorise a running maximum that a NaN could upset.
float greatest_of(Slices slices) {
  static_assert(std::has_single_bit(std::tuple_size_v<Slices>));
#pragma GCC unroll 8
  for (std::size_t half = slices.size() / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) {
      slices[i] = std::max(slices[i], slices[half + i]);
    }
  }
  return slices[0];
}

// The bin at half the sample rate belongs to no band.
std::size_t high_bands_in(std::size_t bins) {
  const std::size_t high_bins = std::max(bins - 1, kNetworkBins) - kNetworkBins;
  return (high_bins + kHighBandBins - 1) / kHighBandBins;
}

}  // namespace

HighRange::HighRange(std::size_t bins) : bands_(high_bands_in(bins)) {
  recent_tops_.fill(std::numeric_limits<float>::infinity());
  for (Band& band : bands_) {
    band.greatest_gain.fill(kMostGain);
  }
}

void HighRange::process(const Bands& power, Bands& share) {
  if (bands_.empty()) {
    return;
  }
  with_wide_vectors([&] {
    const auto doubt = [&](std::size_t band) { return 1 - share[band]; };
    const Slices possible = sliced([&](std::size_t band) { return doubt(band) * power[band]; });
    // The square leaves out the little doubt that the network has about any loud event.
    const Slices speech =
        sliced([&](std::size_t band) { return doubt(band) * doubt(band) * power[band]; });
    const float ceiling = kOverAnyKilohertz * densest_kilohertz(possible);
    const float hiss = kOverTheTop * mean_at_top(speech);
    const Slices all = sliced([&](std::size_t band) { return power[band]; });
    const float top = mean_at_top(all);
    recent_tops_[frames_++ % recent_tops_.size()] = top;
    const float top_floor = std::ranges::min(recent_tops_);
    const float event =
        kEventOverTheTop * (top - mean_at_top(possible) - kEventOverFloor * top_floor);

    Slices reciprocal;
    for (std::size_t slice = 0; slice < speech.size(); ++slice) {
      recent_speech_[slice] += kSmoothing * (speech[slice] - recent_speech_[slice]);
      // Background that is taken for speech would teach too low a gain, so doubt teaches nothing.
      const bool certain = speech[slice] > kCertainShare * all[slice];
      reciprocal[slice] = 1 / ((certain ? recent_speech_[slice] : 0) + kSilentPower);
    }
    for (std::size_t i = 0; i < bands_.size(); ++i) {
      Band& band = bands_[i];
      const float heard = power[kNetworkBands + i] + kSilentPower;
      band.recent_power += kSmoothing * (heard - band.recent_power);
      Slices copies;
      for (std::size_t slice = 0; slice < speech.size(); ++slice) {
        float& gain = band.greatest_gain[slice];
        gain = std::clamp(std::min(kFading * gain, band.recent_power * reciprocal[slice]),
                          kLeastGain, kMostGain);
        copies[slice] = gain * speech[slice];
      }
      // Whatever an event at the top does not account for may be speech too.
      const float most_speech =
          std::min(ceiling, std::max({hiss, kOverItsCopy * greatest_of(copies), heard - event}));
      share[kNetworkBands + i] = std::max(0.0F, 1 - most_speech / heard);
    }
  });
}

}  // namespace speechprivacy
