#pragma once

#include <cstddef>

#include "speechprivacy/spectral/bands.h"
#include "speechprivacy/stream/history.h"

namespace speechprivacy {

// The steady power of the background in each band. It rises only on cells that are kept, and
// slowly, so it follows neither words nor short events; yet it recovers from any value in 1 s.
class NoiseFloor {
 public:
  // `kept` is how far each cell counts as background, from 0 to 1.
  void learn(const Bands& power, const Bands& kept);

  void prefetch() const;

  const Bands& power() const { return floor_; }

 private:
  static constexpr std::size_t kBlockFrames = 8;
  static constexpr std::size_t kBlocks = 6;

  static Bands no_means();
  void follow(const Bands& power, const Bands& kept);
  void bound_by_recent_blocks();

  Bands floor_{};
  Bands evidence_{};

  std::size_t block_frames_ = 0;
  Bands block_power_{};
  Bands block_kept_power_{};
  Bands block_kept_{};
  History<Bands, kBlocks> means_{no_means()};
  // Of the kept cells only, and infinite where there were none.
  History<Bands, kBlocks> kept_means_{no_means()};
};

}  // namespace speechprivacy
