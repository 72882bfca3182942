#include "speechprivacy/spectral/fft.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "speechprivacy/stream/shared_table.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "speechprivacy/spectral/fft.cpp"
#include <hwy/foreach_target.h>

// Everything below is compiled once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace speechprivacy::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The transform of the pairs and the real spectrum each follow from the other in the same way. With
// m = conj(from[half - k]), to[k] = gain * (m + w[k] * (from[k] - m)), for 0 < k < half.
void mix_with_mirror(const float* from, const float* weight_real, const float* weight_imag,
                     float weight_sign, float gain, std::size_t half, float* to) {
  constexpr hn::CappedTag<float, 16> kFloats;
  constexpr std::size_t kLanes = hn::MaxLanes(kFloats);
  for (std::size_t next = 1; next < half; next += kLanes) {
    const std::size_t k = std::min(next, half - kLanes);
    hn::Vec<decltype(kFloats)> real, imag, mirror_real, mirror_imag;
    hn::LoadInterleaved2(kFloats, from + 2 * k, real, imag);
    hn::LoadInterleaved2(kFloats, from + 2 * (half - k - kLanes + 1), mirror_real, mirror_imag);
    mirror_real = hn::Reverse(kFloats, mirror_real);
    mirror_imag = hn::Neg(hn::Reverse(kFloats, mirror_imag));
    real = hn::Sub(real, mirror_real);
    imag = hn::Sub(imag, mirror_imag);
    const auto w_real = hn::LoadU(kFloats, weight_real + k);
    const auto w_imag = hn::Mul(hn::LoadU(kFloats, weight_imag + k), hn::Set(kFloats, weight_sign));
    const auto to_real = hn::NegMulAdd(w_imag, imag, hn::MulAdd(w_real, real, mirror_real));
    const auto to_imag = hn::MulAdd(w_imag, real, hn::MulAdd(w_real, imag, mirror_imag));
    hn::StoreInterleaved2(hn::Mul(to_real, hn::Set(kFloats, gain)),
                          hn::Mul(to_imag, hn::Set(kFloats, gain)), kFloats, to + 2 * k);
  }
}

}  // namespace
}  // namespace speechprivacy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace speechprivacy {
namespace {

std::size_t half_of(std::size_t size) {
  if (size % 2 != 0 || size < RealFft::kSmallest || size > RealFft::kLargest) {
    throw std::invalid_argument("a transform's size must be even, and from 64 to 4096");
  }
  return size / 2;
}

}  // namespace

HWY_EXPORT(mix_with_mirror);

// (1 - i exp(-i pi k / half)) / 2.
struct RealFft::Weights {
  explicit Weights(std::size_t half) : real(half), imag(half) {
    for (std::size_t k = 0; k < half; ++k) {
      const double angle = std::numbers::pi * static_cast<double>(k) / static_cast<double>(half);
      real[k] = static_cast<float>((1 - std::sin(angle)) / 2);
      imag[k] = static_cast<float>(-std::cos(angle) / 2);
    }
  }

  std::vector<float> real;
  std::vector<float> imag;
};

RealFft::RealFft(std::size_t size)
    : half_(half_of(size)), of_pairs_(half_), weights_(shared_table<Weights>(half_)) {}

void RealFft::forward(std::span<const float> samples, std::span<Bin> bins) {
  Samples pairs;
  of_pairs_.forward(samples.data(), pairs.data());
  HWY_DYNAMIC_DISPATCH(mix_with_mirror)
  (pairs.data(), weights_->real.data(), weights_->imag.data(), 1, 1, half_,
   parts_to_change(bins).data());
  bins[0] = pairs[0] + pairs[1];
  bins[half_] = pairs[0] - pairs[1];
}

void RealFft::inverse(std::span<const Bin> bins, std::span<float> samples) {
  Samples pairs;
  HWY_DYNAMIC_DISPATCH(mix_with_mirror)
  (parts_of(bins).data(), weights_->real.data(), weights_->imag.data(), -1, 2, half_, pairs.data());
  pairs[0] = bins[0].real() + bins[half_].real();
  pairs[1] = bins[0].real() - bins[half_].real();
  of_pairs_.inverse(pairs.data(), samples.data());
}

}  // namespace speechprivacy
#endif
