#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/spatial/downmix.h"
#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/input_history.h"

namespace speechprivacy {

// The newest frame of every channel, as one spectrum.
class DownmixedStft {
 public:
  // `stft` must outlive this.
  DownmixedStft(int channels, Stft& stft);

  // Returns the constant that it took out. `may_adapt` is as in Downmix.
  float analyse(const InputHistory& input, bool may_adapt, std::span<Bin> mix);

 private:
  Stft& stft_;
  std::vector<Spectrum> channel_spectra_;
  Downmix downmix_;
};

}  // namespace speechprivacy
