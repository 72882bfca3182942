#include "speechprivacy/anonymise/mcadams.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

using Polynomial = McAdams::Polynomial;
constexpr int kOrder = McAdams::kOrder;

// Noise 50 dB down keeps the poles off the unit circle.
constexpr double kNoiseFloor = 1e-5;
constexpr float kLeastEnergy = 1e-20F;

// Levinson and Durbin's recursion.
Polynomial predictor_for(std::span<const float> autocorrelation) {
  Polynomial predictor{1};
  double error = autocorrelation[0] * (1 + kNoiseFloor);
  for (int order = 1; order <= kOrder; ++order) {
    double unexplained = 0;
    for (int i = 0; i < order; ++i) {
      unexplained += predictor[i] * autocorrelation[order - i];
    }
    const double reflection = std::clamp(-unexplained / error, -0.9999, 0.9999);
    const Polynomial lower = predictor;
    for (int i = 1; i <= order; ++i) {
      predictor[i] += reflection * lower[order - i];
    }
    error *= 1 - reflection * reflection;
  }
  return predictor;
}

void multiply(Polynomial& polynomial, double first, double second) {
  for (int i = kOrder; i > 0; --i) {
    polynomial[i] += first * polynomial[i - 1] + (i > 1 ? second * polynomial[i - 2] : 0);
  }
}

Polynomial with_poles_moved(const Polynomial& predictor, double exponent) {
  // A polynomial's roots are the eigenvalues of its companion matrix.
  using Matrix = Eigen::Matrix<double, kOrder, kOrder>;
  Matrix companion = Matrix::Zero();
  for (int i = 0; i < kOrder; ++i) {
    companion(0, i) = -predictor[i + 1];
    if (i > 0) {
      companion(i, i - 1) = 1;
    }
  }
  Eigen::RealSchur<Matrix> schur;
  const Matrix& blocks = schur.computeFromHessenberg(companion, companion, false).matrixT();

  Polynomial moved{1};
  for (int i = 0; i < kOrder; ++i) {
    if (i + 1 == kOrder || blocks(i + 1, i) == 0) {
      multiply(moved, -blocks(i, i), 0);
      continue;
    }
    // A block of two holds a pair of complex poles.
    const double radius = std::sqrt(
        std::abs(blocks(i, i) * blocks(i + 1, i + 1) - blocks(i, i + 1) * blocks(i + 1, i)));
    const double cosine = (blocks(i, i) + blocks(i + 1, i + 1)) / (2 * radius + kLeastEnergy);
    const double angle = std::pow(std::acos(std::clamp(cosine, -1.0, 1.0)), exponent);
    multiply(moved, -2 * radius * std::cos(angle), radius * radius);
    ++i;
  }
  return moved;
}

}  // namespace

McAdams::McAdams(std::size_t bins, Random& random)
    : random_(random), bins_(std::min(bins - 1, kVoiceBins)), fft_(2 * bins_) {}

void McAdams::start_turn() { exponent_ = random_.uniform(0.5F, 0.9F); }

std::span<const Bin> McAdams::response_of(const Polynomial& polynomial) {
  std::ranges::fill(fft_.samples(), 0.0F);
  std::ranges::copy(polynomial, fft_.samples().begin());
  fft_.forward();
  return fft_.bins();
}

void McAdams::add_to(std::span<Bin> spectrum, std::span<const Bin> speech) {
  speech = speech.first(bins_);
  const float energy = dot(parts_of(speech), parts_of(speech));
  if (energy < kLeastEnergy) {
    return;
  }
  std::ranges::transform(speech, fft_.bins().begin(),
                         [&](Bin bin) { return std::norm(bin) / energy; });
  fft_.bins().back() = 0;
  fft_.inverse();
  const Polynomial predictor = predictor_for(fft_.samples());

  std::array<Bin, kVoiceBins> storage;
  const std::span<Bin> changed = std::span(storage).first(bins_);
  std::ranges::transform(speech, response_of(predictor), changed.begin(), times);
  const std::span<const Bin> moved = response_of(with_poles_moved(predictor, exponent_));
  for (std::size_t bin = 0; bin < bins_; ++bin) {
    changed[bin] = times(changed[bin], std::conj(moved[bin])) / (std::norm(moved[bin]) + 1e-12F);
  }
  // Poles that crowd together would otherwise make the frame far louder.
  const float gain = std::sqrt(energy / (dot(parts_of(changed), parts_of(changed)) + kLeastEnergy));
  for (std::size_t bin = 0; bin < bins_; ++bin) {
    spectrum[bin] += gain * changed[bin];
  }
}

}  // namespace speechprivacy
