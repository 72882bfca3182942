#pragma once

#include <array>
#include <cmath>

#include "speechprivacy/ica/block.h"

namespace speechprivacy::ica {

// Cardoso's JADE: the angle that best diagonalises a maximal set of cumulant matrices. With two
// components that is a single Givens rotation, which has a closed form.
inline double jade_angle(const Pair& pair) {
  // By how often the second component is a factor.
  std::array<double, 5> cumulants{};
  for (Eigen::Index i = 0; i < pair.rows(); ++i) {
    const double a = pair(i, 0);
    const double b = pair(i, 1);
    cumulants[0] += a * a * a * a - 3;
    cumulants[1] += a * a * a * b;
    cumulants[2] += a * a * b * b - 1;
    cumulants[3] += a * b * b * b;
    cumulants[4] += b * b * b * b - 3;
  }
  // Matrix k is [c(k) c(k+1); c(k+1) c(k+2)], and the middle one stands for two.
  Eigen::Matrix2d spread = Eigen::Matrix2d::Zero();
  for (std::size_t k = 0; k < 3; ++k) {
    const Eigen::Vector2d g(cumulants[k] - cumulants[k + 2], 2 * cumulants[k + 1]);
    spread += (k == 1 ? 2 : 1) * g * g.transpose();
  }
  return std::atan2(2 * spread(0, 1), spread(0, 0) - spread(1, 1)) / 4;
}

}  // namespace speechprivacy::ica
