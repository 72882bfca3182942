#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "speechprivacy/spectral/fft.h"

namespace speechprivacy {

struct Pitch {
  float hz = 150;
  // From 0 for noise to 1 for a clear voice.
  float periodicity = 0;
};

// Follows the pitch from 70 to 500 Hz by the autocorrelation of each frame.
class PitchTracker {
 public:
  // Up to 4 kHz, which every rate reaches.
  static constexpr std::size_t kBins = 128;

  PitchTracker();

  // `power` is by bin, for at least `kBins`.
  Pitch track(std::span<const float> power);

 private:
  // Valid until the next call.
  std::span<const float> autocorrelation_of(std::span<const float> power);

  Fft fft_;
  // By lag: what undoes the window's own fading, and the lag in octaves.
  std::array<float, kBins> lag_gain_{};
  std::array<float, kBins> lag_octaves_{};
  float usual_octaves_ = 0;
  float confidence_ = 0;
};

}  // namespace speechprivacy
