#include "speechprivacy/spectral/stft.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "speechprivacy/stream/format.h"
#include "speechprivacy/stream/shared_table.h"
#include "speechprivacy/stream/wide_vectors.h"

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
      // FFTW allocates while it executes some transforms of an odd size.
      if (hop <= longest && hop % 2 == 0 && has_only_small_factors(hop)) {
        return hop;
      }
    }
  }
}

Stft::Windows::Windows(std::size_t frame_samples) {
  const auto size = static_cast<double>(frame_samples);
  const double to_reference = 2 * kReferenceHop / size;
  for (std::size_t i = 0; i < frame_samples; ++i) {
    const double taper = std::sin(std::numbers::pi * (static_cast<double>(i) + 0.5) / size);
    analysis.push_back(static_cast<float>(taper * to_reference));
    synthesis.push_back(static_cast<float>(taper / to_reference / size));
    crossfade.push_back(static_cast<float>(taper * taper));
  }
}

Stft::Stft(int rate_hz)
    : hop_samples_(hop_samples_at(rate_hz)),
      fft_(2 * hop_samples_),
      windows_(shared_table<Windows>(2 * hop_samples_)) {}

void Stft::analyse(std::span<const float> earlier, std::span<const float> later, float offset,
                   std::span<Bin> spectrum) {
  RealFft::Samples room;
  with_wide_vectors([&, offset] {
    float* frame = room.data();
    const float* window = windows_->analysis.data();
    for (const auto hop : {earlier, later}) {
      for (std::size_t i = 0; i < hop.size(); ++i) {
        frame[i] = (hop[i] - offset) * window[i];
      }
      std::fill(frame + hop.size(), frame + hop_samples_, 0.0F);
      frame += hop_samples_;
      window += hop_samples_;
    }
  });
  fft_.forward(room, spectrum);
}

std::span<float> Stft::synthesise(std::span<const Bin> spectrum, RealFft::Samples& room) {
  const std::span<float> frame = std::span(room).first(2 * hop_samples_);
  fft_.inverse(spectrum, frame);
  with_wide_vectors([&] {
    std::transform(frame.begin(), frame.end(), windows_->synthesis.begin(), frame.begin(),
                   std::multiplies());
  });
  return frame;
}

}  // namespace speechprivacy
