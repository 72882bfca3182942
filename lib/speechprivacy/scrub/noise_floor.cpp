#include "speechprivacy/scrub/noise_floor.h"

#include <algorithm>
#include <limits>

namespace speechprivacy {
namespace {

// A memory of about half a second of kept cells.
constexpr float kRate = 0.03F;
// No single cell counts as more than this many times the floor.
constexpr float kLargestRise = 4;
constexpr float kFewestBlocksToRise = 3;
// A block's mean is seldom this far under the true floor.
constexpr float kBlockMargin = 2;

}  // namespace

void NoiseFloor::learn(const Bands& power, const Bands& kept) {
  for (std::size_t band = 0; band < kBands; ++band) {
    // The first few cells are averaged as they are, since there is no floor yet to judge them by.
    evidence_[band] += kept[band];
    const float rate = std::max(kRate, 1 / std::max(evidence_[band], 1.0F));
    const float limited = std::min(power[band], kLargestRise * floor_[band]);
    const float heard = evidence_[band] < 3 ? power[band] : limited;
    floor_[band] += kept[band] * rate * (heard - floor_[band]);

    block_power_[band] += power[band] / kBlockFrames;
    block_kept_power_[band] += kept[band] * power[band];
    block_kept_[band] += kept[band];
  }
  if (++block_frames_ == kBlockFrames) {
    bound_by_recent_blocks();
    previous_block_power_ = block_power_;
    block_power_ = block_kept_power_ = block_kept_ = {};
    block_frames_ = 0;
  }
}

// The floor is no lower than the quietest that the background has lately been, and not much
// higher than everything now heard.
void NoiseFloor::bound_by_recent_blocks() {
  Bands& newest = kept_means_.advance();
  for (std::size_t band = 0; band < kBands; ++band) {
    newest[band] = block_kept_[band] >= 1 ? block_kept_power_[band] / block_kept_[band] : 0.0F;
  }
  Bands quietest;
  quietest.fill(std::numeric_limits<float>::max());
  Bands blocks{};
  for (const Bands& means : kept_means_) {
    for (std::size_t band = 0; band < kBands; ++band) {
      quietest[band] = means[band] > 0 ? std::min(quietest[band], means[band]) : quietest[band];
      blocks[band] += means[band] > 0 ? 1.0F : 0.0F;
    }
  }
  for (std::size_t band = 0; band < kBands; ++band) {
    const float lowest = blocks[band] >= kFewestBlocksToRise ? quietest[band] : 0.0F;
    const float highest = kBlockMargin * std::max(block_power_[band], previous_block_power_[band]);
    floor_[band] = std::min(std::max(floor_[band], lowest), highest);
  }
}

}  // namespace speechprivacy
