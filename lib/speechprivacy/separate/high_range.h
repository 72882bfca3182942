#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <vector>

#include "speechprivacy/spectral/bands.h"

namespace speechprivacy {

// Judges the bands above the network's range by what the network found below. Real voices have
// only hiss up there, but crude upsampling puts a copy of every word into them.
class HighRange {
 public:
  explicit HighRange(std::size_t bins);

  // Fills in the background's share of the high bands, from its share of the network's bands.
  void process(const Bands& power, Bands& share);

  // One value for each 250 Hz of the network's range.
  using Slices = std::array<float, 32>;

 private:
  struct Band {
    float recent_power = 0;
    // The least that the band has lately been against the speech in each slice. Whatever part of
    // that speech reaches the band, by any route, is no stronger.
    Slices greatest_gain;
  };

  std::vector<Band> bands_;
  Slices recent_speech_{};
  float top_floor_ = std::numeric_limits<float>::infinity();
};

}  // namespace speechprivacy
