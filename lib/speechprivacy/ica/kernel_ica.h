#pragma once

#include <array>

#include "speechprivacy/ica/block.h"

namespace speechprivacy::ica {

// Bach and Jordan's Kernel ICA: the angle with the least kernel generalised variance, under a
// Gaussian kernel whose Gram matrices are reduced by incomplete Cholesky.
class KernelIca {
 public:
  explicit KernelIca(Eigen::Index longest_block);

  double angle_for(const Pair& pair);

 private:
  double dependence(const Pair& pair, double angle, Eigen::Index most_points);
  // Fills `factor` with G, where G G' is near the centred Gram matrix of the first `points` of
  // `points_`, and returns its rank.
  Eigen::Index factorise(Eigen::Index points, Eigen::MatrixXf& factor);

  Eigen::ArrayXf points_;
  Eigen::ArrayXf unexplained_;
  std::array<Eigen::MatrixXf, 2> factors_;
};

}  // namespace speechprivacy::ica
