#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <span>
#include <vector>

#include "speechprivacy/spectral/bands.h"

// Numbers with a lane for each bin up to 8 kHz. Every bin has its own small matrices, and this
// layout lets one vector instruction work on several bins.
namespace speechprivacy {

using Lanes = Eigen::Array<float, kNetworkBins, 1>;

struct ComplexLanes {
  Lanes real = Lanes::Zero();
  Lanes imag = Lanes::Zero();

  // Lanes that the spectrum does not reach stay as they are.
  void load(std::span<const Bin> spectrum) {
    for (std::size_t bin = 0; bin < std::min(spectrum.size(), kNetworkBins); ++bin) {
      real.data()[bin] = spectrum[bin].real();
      imag.data()[bin] = spectrum[bin].imag();
    }
  }

  auto norm() const { return real.square() + imag.square(); }

  template <class Factor>
  void scale(const Factor& factor) {
    real *= factor;
    imag *= factor;
  }

  // Adds kSign * a * b, or with `kConjugate` kSign * conj(a) * b.
  template <int kSign = 1, bool kConjugate = false>
  void add_product(const ComplexLanes& a, const ComplexLanes& b) {
    constexpr float kStraight = kSign;
    constexpr float kCrossed = kConjugate ? -kSign : kSign;
    real += kStraight * (a.real * b.real) - kCrossed * (a.imag * b.imag);
    imag += kStraight * (a.real * b.imag) + kCrossed * (a.imag * b.real);
  }
};

inline constexpr bool kConjugated = true;

// One entry for each channel.
using ChannelLanes = std::vector<ComplexLanes>;

}  // namespace speechprivacy
