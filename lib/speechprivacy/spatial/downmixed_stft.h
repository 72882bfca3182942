#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/spatial/downmix.h"
#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/input_history.h"

namespace speechprivacy {

// Transforms one channel's frame whose earlier hop has age `age`, and returns the constant that it
// took out first.
float analyse_channel(Stft& stft, const InputHistory& input, std::size_t age, std::size_t channel,
                      std::span<Bin> spectrum);

// The newest frame of every channel, as one spectrum.
class DownmixedStft {
 public:
  // `stft` must outlive this.
  DownmixedStft(int channels, Stft& stft);

  // Returns the constant that it took out. `may_adapt` is as in Downmix.
  float analyse(const InputHistory& input, bool may_adapt, std::span<Bin> mix);

  // Of the last frame, and empty for one channel. The caller may overwrite them.
  std::span<Spectrum> channels() { return channel_spectra_; }
  std::span<const Bin> sum() const { return downmix_.sum(); }

 private:
  Stft& stft_;
  std::vector<Spectrum> channel_spectra_;
  Downmix downmix_;
};

}  // namespace speechprivacy
