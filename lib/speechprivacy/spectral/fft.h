#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "speechprivacy/spectral/complex_fft.h"

namespace speechprivacy {

using Bin = std::complex<float>;
using Spectrum = std::vector<Bin>;

// Unlike `a * b`, this has no branch for infinities, so loops over it vectorise.
inline Bin times(Bin a, Bin b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// Real and imaginary parts, in turn.
inline std::span<const float> parts_of(std::span<const Bin> bins) {
  return {reinterpret_cast<const float*>(bins.data()), 2 * bins.size()};
}

inline std::span<float> parts_to_change(std::span<Bin> bins) {
  return {reinterpret_cast<float*>(bins.data()), 2 * bins.size()};
}

// Between `size` samples, aligned to 16 bytes, and `size / 2 + 1` bins. Neither direction is
// normalised. It transforms pairs of samples as complex numbers, which takes FFTW half the time of
// its own real transform and next to none to plan.
class RealFft {
 public:
  static constexpr std::size_t kSmallest = 64;
  static constexpr std::size_t kLargest = 4096;
  // Room on the stack, which stays in the cache when streams take turns.
  struct alignas(64) Samples : std::array<float, kLargest> {};

  // Throws std::invalid_argument unless `size` is even and within those limits.
  explicit RealFft(std::size_t size);

  void forward(std::span<const float> samples, std::span<Bin> bins);
  // The imaginary parts of the first and the last bin count for nothing.
  void inverse(std::span<const Bin> bins, std::span<float> samples);

 private:
  struct Weights;

  std::size_t half_;
  ComplexFft of_pairs_;
  std::shared_ptr<const Weights> weights_;
};

// The same, on buffers of its own.
class Fft {
 public:
  explicit Fft(std::size_t size) : fft_(size), samples_(size), bins_(size / 2 + 1) {}

  std::span<float> samples() { return samples_; }
  std::span<Bin> bins() { return bins_; }

  void forward() { fft_.forward(samples_, bins_); }
  void inverse() { fft_.inverse(bins_, samples_); }

 private:
  RealFft fft_;
  std::vector<float> samples_;
  Spectrum bins_;
};

}  // namespace speechprivacy
