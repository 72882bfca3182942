#include "speechprivacy/adaptive/canceller.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

namespace speechprivacy::ica {
namespace {

// Each band after the first is a low-pass with half the corner of the one before.
constexpr double kHighestCornerHz = 3200;
constexpr int kLevelMs = 16;
constexpr int kRounds = 3;

template <class Iterator>
void smooth(Iterator first, const Iterator& end, float rate) {
  float state = *first;
  for (; first != end; ++first) {
    *first = state += rate * (*first - state);
  }
}

}  // namespace

Canceller::Canceller(int rate_hz, Eigen::Index longest_block)
    : rate_hz_(rate_hz),
      bands_(longest_block, kBands),
      speech_(longest_block),
      noise_(longest_block) {}

void Canceller::split_into_bands(Eigen::Index samples) {
  for (int band = 1; band < kBands; ++band) {
    const double corner_hz = std::ldexp(kHighestCornerHz, 1 - band);
    const auto rate = static_cast<float>(-std::expm1(-2 * std::numbers::pi * corner_hz / rate_hz_));
    bands_.col(band).head(samples) = bands_.col(band - 1).head(samples);
    // Both ways, since an instantaneous mixture has no delay.
    const std::span signal(bands_.col(band).data(), samples);
    smooth(signal.begin(), signal.end(), rate);
    smooth(signal.rbegin(), signal.rend(), rate);
  }
}

Eigen::Ref<const Eigen::VectorXf> Canceller::noise_in(const Pair& pair,
                                                      const Eigen::Matrix2d& unmixing, int row) {
  const Eigen::Index samples = pair.rows();
  speech_.head(samples) = output_of(pair, unmixing, row).matrix();
  bands_.col(0).head(samples) = output_of(pair, unmixing, 1 - row).matrix();
  split_into_bands(samples);

  // Least squares, reweighted so that the moments without speech decide.
  const Eigen::Index step = rate_hz_ * kLevelMs / 1000;
  noise_.head(samples).setZero();
  for (int round = 0; round < kRounds; ++round) {
    Eigen::Matrix<double, kBands, kBands> covariance = 1e-3 * decltype(covariance)::Identity();
    Eigen::Matrix<double, kBands, 1> cross = decltype(cross)::Zero();
    for (Eigen::Index first = 0; first + step <= samples; first += step) {
      const auto speech = speech_.segment(first, step);
      const auto bands = bands_.middleRows(first, step);
      const double weight = 1 / ((speech - noise_.segment(first, step)).squaredNorm() + 1e-6);
      for (int i = 0; i < kBands; ++i) {
        cross[i] += weight * bands.col(i).dot(speech);
        for (int j = 0; j <= i; ++j) {
          covariance(i, j) += weight * bands.col(i).dot(bands.col(j));
        }
      }
    }
    const Eigen::Matrix<float, kBands, 1> gains = covariance.ldlt().solve(cross).cast<float>();
    noise_.head(samples) = bands_.topRows(samples).lazyProduct(gains);
  }
  return noise_.head(samples);
}

}  // namespace speechprivacy::ica
