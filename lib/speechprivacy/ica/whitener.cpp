#include "speechprivacy/ica/whitener.h"

#include <Eigen/Eigenvalues>

#include "speechprivacy/stream/sums.h"

namespace speechprivacy::ica {
namespace {

// Channels that the block lacks count as dead.
using Covariance = Eigen::Matrix<double, kMaxChannels, kMaxChannels>;

// A second component 80 dB under the first is rounding.
constexpr double kLeastPowerRatio = 1e-8;
// So is this much of a constant offset's power.
constexpr double kRoundingShare = 1e-13;

}  // namespace

bool Whitener::whiten(const Block& block) {
  samples_ = block.rows();
  const Eigen::Index channels = block.cols();
  const auto count = static_cast<double>(samples_);
  const auto column = [&](Eigen::Index c) { return std::span(block.col(c).data(), samples_); };
  mean_.resize(channels);
  Covariance covariance = Covariance::Zero();
  for (Eigen::Index row = 0; row < channels; ++row) {
    mean_[row] = sum_of<double>(column(row)) / count;
    for (Eigen::Index other = 0; other <= row; ++other) {
      covariance(row, other) =
          dot<double>(column(row), column(other)) / count - mean_[row] * mean_[other];
    }
  }

  const Eigen::SelfAdjointEigenSolver<Covariance> principal(covariance);
  const Eigen::Vector2d powers = principal.eigenvalues().tail<2>();
  if (!(powers[0] > kLeastPowerRatio * powers[1] + kRoundingShare * mean_.squaredNorm())) {
    return false;
  }
  to_pair_ = to_channels_ = principal.eigenvectors().topRightCorner(channels, 2);
  for (int component = 0; component < 2; ++component) {
    to_pair_.col(component) /= std::sqrt(powers[component]);
    to_channels_.col(component) *= std::sqrt(powers[component]);
    combine(block, mean_, to_pair_.col(component), pair_.col(component).head(samples_));
  }
  return true;
}

void combine(const Block& block, const ChannelVector& mean, const ChannelVector& weights,
             Eigen::Ref<Eigen::VectorXf> signal) {
  signal.setZero();
  for (Eigen::Index channel = 0; channel < block.cols(); ++channel) {
    signal.array() += static_cast<float>(weights[channel]) *
                      (block.col(channel).array() - static_cast<float>(mean[channel]));
  }
}

}  // namespace speechprivacy::ica
