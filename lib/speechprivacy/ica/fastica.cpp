#include "speechprivacy/ica/fastica.h"

#include <algorithm>
#include <cmath>

namespace speechprivacy::ica {
namespace {

// A block without a non-Gaussian source never converges, and any other has by then.
constexpr int kMostIterations = 20;
constexpr double kToleranceRadians = 1e-3;

constexpr int kChunkSamples = 512;
using Chunk = Eigen::Array<float, Eigen::Dynamic, 1, 0, kChunkSamples>;

// Writes g(y), the contrast's derivative, and returns the sum of g'(y).
float differentiate(Contrast contrast, const Chunk& y, Chunk& g) {
  if (contrast == Contrast::kLogCosh) {
    g = y.tanh();
    return (1 - g.square()).sum();
  }
  if (contrast == Contrast::kCube) {
    g = y.cube();
    return 3 * y.square().sum();
  }
  const Chunk bell = (-0.5F * y.square()).exp();
  g = y * bell;
  return (bell - y * g).sum();
}

// E[z g(y)] - E[g'(y)] w, but for a common factor.
Eigen::RowVector2d fixed_point_step(const Pair& pair, Contrast contrast,
                                    const Eigen::Matrix2d& unmixing, int row) {
  Eigen::RowVector2d step = Eigen::RowVector2d::Zero();
  Chunk g;
  for (Eigen::Index first = 0; first < pair.rows(); first += kChunkSamples) {
    const Pair chunk =
        pair.middleRows(first, std::min<Eigen::Index>(kChunkSamples, pair.rows() - first));
    const double slope = differentiate(contrast, output_of(chunk, unmixing, row), g);
    step += Eigen::RowVector2d((chunk.col(0).array() * g).sum(), (chunk.col(1).array() * g).sum()) -
            slope * unmixing.row(row);
  }
  return step;
}

}  // namespace

double fastica_angle(const Pair& pair, Contrast contrast, double start) {
  double angle = start;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const Eigen::Matrix2d unmixing = rotation_by(angle);
    Eigen::Matrix2d next;
    for (int row = 0; row < 2; ++row) {
      const Eigen::RowVector2d step = fixed_point_step(pair, contrast, unmixing, row);
      // An output's sign means nothing.
      next.row(row) = step.dot(unmixing.row(row)) < 0 ? -step : step;
    }
    // (W W')^-1/2 W is the rotation nearest to W, which in two dimensions has this angle.
    const double turned = std::atan2(next(0, 1) - next(1, 0), next(0, 0) + next(1, 1));
    const double change = std::abs(std::sin(turned - angle));
    angle = turned;
    if (change < kToleranceRadians) {
      break;
    }
  }
  return angle;
}

}  // namespace speechprivacy::ica
