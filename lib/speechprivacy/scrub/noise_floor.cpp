#include "speechprivacy/scrub/noise_floor.h"

#include <algorithm>
#include <limits>

#include "speechprivacy/stream/prefetch.h"
#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

// A memory of about half a second of kept cells.
constexpr float kRate = 0.03F;
// No single cell counts as more than this many times the floor.
constexpr float kLargestRise = 4;
constexpr float kNone = std::numeric_limits<float>::infinity();
constexpr float kFewestBlocksToRise = 3;
// The quietest of the recent blocks is seldom this far under the true floor.
constexpr float kBlockMargin = 3;

}  // namespace

Bands NoiseFloor::no_means() {
  Bands means;
  means.fill(kNone);
  return means;
}

void NoiseFloor::prefetch() const {
  speechprivacy::prefetch(floor_, evidence_, block_power_, block_kept_power_, block_kept_);
  if (block_frames_ + 1 == kBlockFrames) {
    speechprivacy::prefetch(means_, kept_means_);
  }
}

void NoiseFloor::learn(const Bands& power, const Bands& kept) {
  with_wide_vectors([&] {
    follow(power, kept);
    if (++block_frames_ == kBlockFrames) {
      bound_by_recent_blocks();
      block_power_ = block_kept_power_ = block_kept_ = {};
      block_frames_ = 0;
    }
  });
}

void NoiseFloor::follow(const Bands& power, const Bands& kept) {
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
}

// The floor stays near the quietest that each band has lately been. It may fall to that at once,
// but rises to it only as far as kept cells show.
void NoiseFloor::bound_by_recent_blocks() {
  means_.advance() = block_power_;
  Bands& newest = kept_means_.advance();
  for (std::size_t band = 0; band < kBands; ++band) {
    newest[band] = block_kept_[band] >= 1 ? block_kept_power_[band] / block_kept_[band] : kNone;
  }
  Bands quietest = block_power_;
  Bands quietest_kept = newest;
  Bands kept_blocks{};
  for (std::size_t age = 0; age < kBlocks; ++age) {
    const Bands& means = means_[age];
    const Bands& kept_means = kept_means_[age];
    for (std::size_t band = 0; band < kBands; ++band) {
      quietest[band] = std::min(quietest[band], means[band]);
      quietest_kept[band] = std::min(quietest_kept[band], kept_means[band]);
      kept_blocks[band] += kept_means[band] < kNone ? 1.0F : 0.0F;
    }
  }
  for (std::size_t band = 0; band < kBands; ++band) {
    const float shown = std::min(quietest[band], quietest_kept[band]);
    const float lowest = kept_blocks[band] >= kFewestBlocksToRise ? shown : 0.0F;
    floor_[band] = std::min(std::max(floor_[band], lowest), kBlockMargin * quietest[band]);
  }
}

}  // namespace speechprivacy
