#include "speechprivacy/spectral/stft.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "speechprivacy/stream/format.h"

namespace speechprivacy {
namespace {

// The hop at 16 kHz, whose spectra those of all other rates are scaled to match.
constexpr double kReferenceHop = 256;

bool has_only_small_factors(std::size_t number) {
  for (const std::size_t factor : {2, 3, 5, 7}) {
    while (number % factor == 0) {
      number /= factor;
    }
  }
  return number == 1;
}

}  // namespace

std::size_t hop_samples_at(int rate_hz) {
  const std::size_t nominal = checked({rate_hz, 1}).rate_hz * kNominalHopMs / 1000;
  // A longer hop lengthens the latency, so it may exceed the nominal one by only 3 %.
  const std::size_t longest = nominal * 103 / 100;
  for (std::size_t distance = 0;; ++distance) {
    for (const std::size_t hop : {nominal - distance, nominal + distance}) {
      // FFTW allocates while it executes some transforms of twice an odd size.
      if (hop <= longest && hop % 2 == 0 && has_only_small_factors(hop)) {
        return hop;
      }
    }
  }
}

Stft::Stft(int rate_hz) : hop_samples_(hop_samples_at(rate_hz)), fft_(2 * hop_samples_) {
  const auto size = static_cast<double>(2 * hop_samples_);
  const double to_reference = 2 * kReferenceHop / size;
  for (std::size_t i = 0; i < 2 * hop_samples_; ++i) {
    const double taper = std::sin(std::numbers::pi * (static_cast<double>(i) + 0.5) / size);
    analysis_window_.push_back(static_cast<float>(taper * to_reference));
    synthesis_window_.push_back(static_cast<float>(taper / to_reference / size));
    crossfade_.push_back(static_cast<float>(taper * taper));
  }
}

void Stft::analyse(std::span<const float> earlier, std::span<const float> later, float offset,
                   std::span<Bin> spectrum) {
  float* frame = fft_.samples().data();
  const float* window = analysis_window_.data();
  for (const auto hop : {earlier, later}) {
    for (std::size_t i = 0; i < hop.size(); ++i) {
      frame[i] = (hop[i] - offset) * window[i];
    }
    std::fill(frame + hop.size(), frame + hop_samples_, 0.0F);
    frame += hop_samples_;
    window += hop_samples_;
  }
  fft_.forward();
  std::copy_n(fft_.bins().data(), bins(), spectrum.data());
}

std::span<float> Stft::synthesise(std::span<const Bin> spectrum) {
  std::copy_n(spectrum.data(), spectrum.size(), fft_.bins().data());
  fft_.inverse();
  const std::span<float> frame = fft_.samples();
  for (std::size_t i = 0; i < frame.size(); ++i) {
    frame[i] *= synthesis_window_[i];
  }
  return frame;
}

}  // namespace speechprivacy
