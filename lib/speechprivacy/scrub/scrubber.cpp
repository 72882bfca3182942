#include "speechprivacy/scrub/scrubber.h"

#include <algorithm>
#include <cmath>

#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

// The background's louder cells are the likelier to be kept, so those replaced held less than the
// floor. Any less than this, and an attacker reads more from the holes.
constexpr float kFillShareOfFloor = 0.75F;

}  // namespace

void Scrubber::set_sensitivity(float sensitivity) {
  // Between the two shares a cell is partly kept and the fill covers the rest, which saves more
  // of the background for the same leak than one hard threshold does.
  constexpr float kOddsRatio = 5.7F;
  keep_above_ = std::lerp(0.79F, 0.98F, sensitivity);
  replace_below_ = keep_above_ / (keep_above_ + kOddsRatio * (1 - keep_above_));
}

void Scrubber::observe(const Frame& frame) {
  offset_ = frame.offset;
  if (frame.shows_scene) {
    Bands all;
    all.fill(1);
    floor_.learn(frame.power, all);
  }
}

void Scrubber::keep(const Frame& frame, const Bands& background_share, std::span<Bin> scrubbed,
                    Bands& fill_power) {
  Bands kept;
  with_wide_vectors([&, lowest = replace_below_, slope = 1 / (keep_above_ - replace_below_)] {
    for (std::size_t band = 0; band < kBands; ++band) {
      kept[band] = std::min(std::max((background_share[band] - lowest) * slope, 0.0F), 1.0F);
    }
  });
  if (frame.shows_scene) {
    floor_.learn(frame.power, kept);
  }
  offset_ = std::lerp(offset_, frame.offset, kept[0]);
  add_weighted(kept, frame.spectrum, scrubbed);
  with_wide_vectors([&] {
    for (std::size_t band = 0; band < kBands; ++band) {
      fill_power[band] += kFillShareOfFloor * floor_.power()[band] * (1 - kept[band] * kept[band]);
    }
  });
}

void add_fill(const Bands& fill_power, Random& random, std::span<Bin> scrubbed) {
  Bands magnitudes;
  with_wide_vectors([&] {
    std::ranges::transform(fill_power, magnitudes.begin(),
                           [](float power) { return std::sqrt(kOverlapPowerLoss * power); });
  });
  RealFft::Samples room;
  const std::span<float> by_bin = std::span(room).first(scrubbed.size());
  spread_over_bins(magnitudes, by_bin);
  random.add_noise(by_bin.first(by_bin.size() - 1), scrubbed);
}

}  // namespace speechprivacy
