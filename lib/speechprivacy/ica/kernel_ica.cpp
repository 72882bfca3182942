#include "speechprivacy/ica/kernel_ica.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace speechprivacy::ica {
namespace {

// The kernel's width is one standard deviation.
constexpr double kRegularisation = 2e-2;
// Of the Gram matrix's trace.
constexpr float kUnexplainedShare = 1e-4F;
constexpr int kHighestRank = 20;

// Longer blocks are thinned evenly: far for the coarse search, less for the fine one.
constexpr Eigen::Index kCoarsePoints = 1024;
constexpr Eigen::Index kFinePoints = 8192;
constexpr int kCoarseAngles = 12;
// Outputs a quarter turn on are the same ones, swapped.
constexpr double kCoarseStep = std::numbers::pi / 2 / kCoarseAngles;
constexpr int kFineRounds = 3;

using Small = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kHighestRank, kHighestRank>;
using Factor = Eigen::Ref<const Eigen::MatrixXf>;

// A' B. Eigen's own product of such long matrices would allocate.
Small inner_products(const Factor& a, const Factor& b) {
  const bool symmetric = a.data() == b.data();
  Small products(a.cols(), b.cols());
  for (Eigen::Index i = 0; i < a.cols(); ++i) {
    for (Eigen::Index j = 0; j < b.cols(); ++j) {
      products(i, j) = symmetric && j < i ? products(j, i) : a.col(i).dot(b.col(j));
    }
  }
  return products;
}

// With K = G G', the square of K (K + n k / 2)^-1 is G P G'. Returns P.
Small shrinkage_of(const Factor& factor) {
  const Small gram = inner_products(factor, factor);
  Small ridge = gram;
  ridge.diagonal().array() += static_cast<double>(factor.rows()) * kRegularisation / 2;
  const Small inverse = ridge.inverse();
  return inverse.lazyProduct(Small(gram.lazyProduct(inverse)));
}

}  // namespace

KernelIca::KernelIca(Eigen::Index longest_block)
    : points_(std::min(longest_block, kFinePoints)), unexplained_(points_.size()) {
  factors_.fill(Eigen::MatrixXf::Zero(points_.size(), kHighestRank));
}

double KernelIca::angle_for(const Pair& pair) {
  double best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kCoarseAngles; ++i) {
    if (const double value = dependence(pair, i * kCoarseStep, kCoarsePoints); value < least) {
      least = value;
      best = i * kCoarseStep;
    }
  }
  // Parabolas through ever closer angles.
  double step = kCoarseStep / 2;
  for (int round = 0; round < kFineRounds; ++round, step /= 3) {
    const double before = dependence(pair, best - step, kFinePoints);
    const double after = dependence(pair, best + step, kFinePoints);
    const double curvature = before + after - 2 * dependence(pair, best, kFinePoints);
    best += step * std::clamp((before - after) / (2 * std::max(curvature, 1e-12)), -2.0, 2.0);
  }
  return best;
}

double KernelIca::dependence(const Pair& pair, double angle, Eigen::Index most_points) {
  const Eigen::Index stride = (pair.rows() + most_points - 1) / most_points;
  const Eigen::Index points = pair.rows() / stride;
  const Eigen::Matrix2d unmixing = rotation_by(angle);
  const auto factor_of = [&](int row) -> Factor {
    points_.head(points) = output_of(pair, unmixing, row)(Eigen::seqN(0, points, stride));
    return factors_[row].topLeftCorner(points, factorise(points, factors_[row]));
  };
  const Factor first = factor_of(0);
  const Factor second = factor_of(1);
  const Small cross = inner_products(first, second);
  const Small forwards = shrinkage_of(first).lazyProduct(cross);
  const Small backwards = shrinkage_of(second).lazyProduct(cross.transpose());
  Small independent = -forwards.lazyProduct(backwards);
  independent.diagonal().array() += 1;
  return -std::log(independent.determinant()) / 2;
}

Eigen::Index KernelIca::factorise(Eigen::Index points, Eigen::MatrixXf& factor) {
  const auto values = points_.head(points);
  auto unexplained = unexplained_.head(points).setOnes();
  const float tolerance = kUnexplainedShare * static_cast<float>(points);
  Eigen::Index rank = 0;
  for (; rank < kHighestRank && unexplained.sum() > tolerance; ++rank) {
    // Asking Eigen for the index too would not vectorise.
    const float largest = unexplained.maxCoeff();
    const auto pivot = std::ranges::find(unexplained_, largest) - unexplained_.begin();
    auto column = factor.col(rank).head(points).array();
    column = (-0.5F * (values - values[pivot]).square()).exp();
    for (Eigen::Index earlier = 0; earlier < rank; ++earlier) {
      column -= factor(pivot, earlier) * factor.col(earlier).head(points).array();
    }
    column *= 1 / std::sqrt(largest);
    unexplained -= column.square();
  }
  for (Eigen::Index i = 0; i < rank; ++i) {
    auto column = factor.col(i).head(points).array();
    column -= column.mean();
  }
  return rank;
}

}  // namespace speechprivacy::ica
