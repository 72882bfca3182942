#include <unsupported/Eigen/FFT>
#include <vector>

#include "speechprivacy/spectral/fft.h"

namespace speechprivacy {

struct Fft::Backend {
  std::vector<float> samples;
  std::vector<Bin> bins;
  Eigen::FFT<float> engine{};
};

Fft::Fft(std::size_t size)
    : backend_(new Backend{std::vector<float>(size), std::vector<Bin>(size / 2 + 1)}) {
  backend_->engine.SetFlag(Eigen::FFT<float>::HalfSpectrum);
  backend_->engine.SetFlag(Eigen::FFT<float>::Unscaled);
  // Eigen allocates its plans on first use, which must not fall in the audio path.
  forward();
  inverse();
}

Fft::~Fft() = default;

std::span<float> Fft::samples() { return backend_->samples; }
std::span<Bin> Fft::bins() { return backend_->bins; }

void Fft::forward() {
  backend_->engine.fwd(bins().data(), samples().data(), std::ssize(samples()));
}
void Fft::inverse() {
  backend_->engine.inv(samples().data(), bins().data(), std::ssize(samples()));
}

}  // namespace speechprivacy
