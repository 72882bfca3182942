#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "speechprivacy/spectral/bands.h"

namespace speechprivacy {

// Judges the bands above the network's range by what the network found below. Real voices have
// only hiss up there, but crude upsampling puts a copy of every word into them.
class HighRange {
 public:
  explicit HighRange(std::size_t bins);

  // Fills in the background's share of the high bands, from its share of the network's bands.
  // It learns from the frame too, which must therefore show the scene.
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
  // A second and a half of the power at the top of the network's range.
  std::array<float, 96> recent_tops_;
  std::size_t frames_ = 0;
};

}  // namespace speechprivacy
