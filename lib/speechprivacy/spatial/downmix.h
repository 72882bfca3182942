#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "speechprivacy/spectral/fft.h"
#include "speechprivacy/stream/format.h"

namespace speechprivacy {

// The mean of the live channels, with those of opposite polarity turned over so that they do not
// cancel.
class Downmix {
 public:
  Downmix() { polarities_.fill(1); }

  // The weights hold still unless `may_adapt`, so that they cannot follow a talker's words.
  void process(std::span<const Spectrum> channels, bool may_adapt, std::span<Bin> mix);

 private:
  void adapt(std::span<const Spectrum> channels);

  std::array<float, kMaxChannels> power_{};
  // Each channel's correlation with the first live one.
  std::array<float, kMaxChannels> correlation_{};
  std::array<float, kMaxChannels> polarities_{};
  float gain_ = 1;
};

}  // namespace speechprivacy
