#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "speechprivacy/spectral/fft.h"

namespace speechprivacy {

// Random numbers from ChaCha20. With a weaker generator, the noise that covers speech could be
// worked out from a sample of it, and subtracted.
class Random {
 public:
  // A seed of 0 takes a fresh key from the system. Other seeds repeat, and are for tests.
  explicit Random(std::uint64_t seed);
  ~Random();
  Random(const Random&) = delete;
  Random& operator=(const Random&) = delete;

  float uniform(float low, float high);

  // Adds complex Gaussian noise with the given RMS magnitude to each bin.
  void add_noise(std::span<const float> magnitudes, std::span<Bin> bins);

 private:
  // At most `bytes`, and at least two.
  std::span<const std::uint8_t> take(std::size_t bytes);

  std::array<std::uint8_t, 32> key_{};
  std::uint64_t nonce_ = 0;
  std::array<std::uint8_t, 2048> pool_{};
  std::size_t used_ = pool_.size();
};

}  // namespace speechprivacy
