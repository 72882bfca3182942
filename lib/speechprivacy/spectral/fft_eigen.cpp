#include <unsupported/Eigen/FFT>
#include <vector>

#include "speechprivacy/spectral/fft.h"

namespace speechprivacy {

struct ComplexFft::Backend {
  Eigen::Index size;
  Eigen::FFT<float> engine{{}, Eigen::FFT<float>::Unscaled};
};

ComplexFft::ComplexFft(std::size_t size) : backend_(new Backend{static_cast<Eigen::Index>(size)}) {
  // Eigen allocates its plans on first use, which must not fall in the audio path.
  const std::vector<float> from(2 * size);
  std::vector<float> to(2 * size);
  forward(from.data(), to.data());
  inverse(from.data(), to.data());
}

ComplexFft::~ComplexFft() = default;

void ComplexFft::forward(const float* from, float* to) {
  backend_->engine.fwd(reinterpret_cast<Bin*>(to), reinterpret_cast<const Bin*>(from),
                       backend_->size);
}

void ComplexFft::inverse(const float* from, float* to) {
  backend_->engine.inv(reinterpret_cast<Bin*>(to), reinterpret_cast<const Bin*>(from),
                       backend_->size);
}

}  // namespace speechprivacy
