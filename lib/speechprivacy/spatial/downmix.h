#pragma once

#include <array>
#include <span>
#include <vector>

#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/format.h"
#include "speechprivacy/stream/input_history.h"

namespace speechprivacy {

// The newest frame as one spectrum: the mean of the live channels, with those of opposite polarity
// turned over so that they do not cancel.
class Downmix {
 public:
  // `stft` must outlive this.
  Downmix(int channels, Stft& stft);

  void analyse(const InputHistory& input, std::span<Bin> mix);

 private:
  void adapt();

  Stft& stft_;
  // Empty for one channel.
  std::vector<Spectrum> spectra_;
  std::array<float, kMaxChannels> power_{};
  // Each channel's correlation with the first live one.
  std::array<float, kMaxChannels> correlation_{};
  std::array<float, kMaxChannels> polarities_{};
  float gain_ = 1;
};

}  // namespace speechprivacy
