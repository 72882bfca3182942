#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/spectral/fft.h"

namespace speechprivacy {

// What is left of a channel once all that the reference channel predicts is taken out, bin by bin.
// A talker whom a loud background drowns in both stands out here, as for someone who subtracts the
// channels.
class Residual {
 public:
  explicit Residual(std::size_t bins) : cross_(bins), reference_power_(bins), residual_(bins) {}

  // Valid until the next call.
  std::span<const Bin> process(std::span<const Bin> channel, std::span<const Bin> reference);

 private:
  std::vector<Bin> cross_;
  std::vector<float> reference_power_;
  std::vector<Bin> residual_;
};

}  // namespace speechprivacy
