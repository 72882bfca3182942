#pragma once

#include <Eigen/Core>

#include "speechprivacy/stream/format.h"

// The shapes that the time-domain separators share. None of them is ever allocated.
namespace speechprivacy::ica {

// A row for each sample, and a column for each channel.
using Block = Eigen::Ref<const Eigen::MatrixXf>;

// Two signals without mean, of unit variance and uncorrelated. All that is left to find is the
// angle by which to rotate them.
using Pair = Eigen::Ref<const Eigen::MatrixX2f>;

using ChannelVector = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMaxChannels, 1>;
using ChannelPair = Eigen::Matrix<double, Eigen::Dynamic, 2, 0, kMaxChannels, 2>;

// Its rows give the two outputs.
inline Eigen::Matrix2d rotation_by(double angle) {
  return Eigen::Matrix2d{{std::cos(angle), std::sin(angle)}, {-std::sin(angle), std::cos(angle)}};
}

// One output of `unmixing`, as an expression.
inline auto output_of(const Pair& pair, const Eigen::Matrix2d& unmixing, int row) {
  return static_cast<float>(unmixing(row, 0)) * pair.col(0).array() +
         static_cast<float>(unmixing(row, 1)) * pair.col(1).array();
}

}  // namespace speechprivacy::ica
