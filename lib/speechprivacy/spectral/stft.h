#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "speechprivacy/spectral/fft.h"

namespace speechprivacy {

inline constexpr int kNominalHopMs = 16;
inline constexpr float kNominalBinHz = 500.0F / kNominalHopMs;

// The hop closest to 16 ms that transforms quickly. Bins are therefore about 31.25 Hz apart at
// every rate, and no rate needs resampling. Throws std::invalid_argument for an unsupported rate.
std::size_t hop_samples_at(int rate_hz);

// Transforms between frames of two hops and their spectra, under a sine window in each direction.
// A sound has the same spectrum at every sample rate.
class Stft {
 public:
  explicit Stft(int rate_hz);

  std::size_t hop_samples() const { return hop_samples_; }
  std::size_t bins() const { return hop_samples_ + 1; }

  // The weight with which analysis and synthesis together pass each sample of a frame.
  // Its two halves add up to one.
  std::span<const float> crossfade() const { return windows_->crossfade; }

  // Transforms the frame made of two hops, less `offset`. A hop may be short; zeros complete it.
  void analyse(std::span<const float> earlier, std::span<const float> later, float offset,
               std::span<Bin> spectrum);

  // The windowed frame, ready to overlap and add, at the start of `room`.
  std::span<float> synthesise(std::span<const Bin> spectrum, RealFft::Samples& room);

 private:
  struct Windows {
    explicit Windows(std::size_t frame_samples);

    std::vector<float> analysis;
    std::vector<float> synthesis;
    std::vector<float> crossfade;
  };

  std::size_t hop_samples_;
  RealFft fft_;
  std::shared_ptr<const Windows> windows_;
};

// The mean power in a bin of the spectrum of white noise that has unit power from 0 to 8 kHz.
inline constexpr float kUnitNoiseBinPower = 256;

// Unrelated frames lose half their power when they overlap, so noise is made this much stronger.
inline constexpr float kOverlapPowerLoss = 2;

}  // namespace speechprivacy
