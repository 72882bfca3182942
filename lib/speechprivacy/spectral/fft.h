#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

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

// A real FFT of one even size, on buffers of its own. Neither direction is normalised.
// The back end is chosen by the meson option `fft`.
class Fft {
 public:
  explicit Fft(std::size_t size);
  ~Fft();
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;

  std::span<float> samples();
  std::span<Bin> bins();

  void forward();
  // Leaves `bins()` undefined.
  void inverse();

 private:
  struct Backend;
  std::unique_ptr<Backend> backend_;
};

}  // namespace speechprivacy
