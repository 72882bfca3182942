#include "speechprivacy/scrub/scrubber.h"

#include <algorithm>
#include <cmath>

namespace speechprivacy {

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

void Scrubber::add_scrubbed(const Frame& frame, const Bands& background_share,
                            std::span<Bin> scrubbed) {
  Bands kept;
  const float slope = 1 / (keep_above_ - replace_below_);
  for (std::size_t band = 0; band < kBands; ++band) {
    kept[band] = std::clamp((background_share[band] - replace_below_) * slope, 0.0F, 1.0F);
  }
  if (frame.shows_scene) {
    floor_.learn(frame.power, kept);
  }
  offset_ = std::lerp(offset_, frame.offset, kept[0]);
  Bands fill;
  for (std::size_t band = 0; band < kBands; ++band) {
    fill[band] =
        std::sqrt(kOverlapPowerLoss * floor_.power()[band] * (1 - kept[band] * kept[band]));
  }

  spread_over_bins(kept, per_bin_);
  for (std::size_t bin = 0; bin < scrubbed.size(); ++bin) {
    scrubbed[bin] += per_bin_[bin] * frame.spectrum[bin];
  }
  spread_over_bins(fill, per_bin_);
  random_.add_noise(per_bin_, scrubbed);
}

}  // namespace speechprivacy
