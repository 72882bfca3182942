#pragma once

#include <cstddef>
#include <memory>

namespace speechprivacy {

// The back end that the meson option `fft` chooses. Each array holds `size` pairs of a real and an
// imaginary part, and is aligned to 16 bytes. Neither direction is normalised.
class ComplexFft {
 public:
  explicit ComplexFft(std::size_t size);
  ~ComplexFft();
  ComplexFft(const ComplexFft&) = delete;
  ComplexFft& operator=(const ComplexFft&) = delete;

  void forward(const float* from, float* to);
  void inverse(const float* from, float* to);

 private:
  struct Backend;
  std::unique_ptr<Backend> backend_;
};

}  // namespace speechprivacy
