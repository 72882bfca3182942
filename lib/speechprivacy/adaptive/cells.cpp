#include "speechprivacy/adaptive/cells.h"

#include <algorithm>
#include <cmath>

namespace speechprivacy::ica {
namespace {

constexpr std::array<std::size_t, 13> kEdges{0, 6, 12, 20, 30, 42, 58, 78, 102, 128, 164, 206, 256};
constexpr Eigen::Index kCellsPerFrame = kEdges.size() - 1;
constexpr int kIterations = 6;
// Keeps a cell with only one source, or none, from counting without bound.
constexpr double kFloorShare = 1e-7;
// Where one source is absent, any trace of the other would make the outputs wholly dependent.
constexpr double kUnseenShare = 5e-4;
constexpr double kLeastPower = 1e-9;
// A cell 40 dB under the mean may hold only the rounding of 16-bit samples, which no unmixing makes
// diagonal. With a rumble for noise, such cells would outvote the few that show it.
constexpr double kFaintShare = 1e-4;

using Cell = Eigen::Array<double, 1, 4>;

// a' C b.
double between(const Cell& cell, const Eigen::RowVector2d& a, const Eigen::RowVector2d& b) {
  return a[0] * b[0] * cell[0] + a[1] * b[1] * cell[1] + (a[0] * b[1] + a[1] * b[0]) * cell[2];
}

}  // namespace

Cells::Cells(int rate_hz, Eigen::Index longest_block)
    : stft_(rate_hz), cells_(longest_block / hop_samples() * kCellsPerFrame, 4) {
  spectra_.fill(Spectrum(stft_.bins()));
}

void Cells::measure(const Whitener& whitener) {
  const Pair pair = whitener.pair();
  const Eigen::Array2d powers = whitener.to_channels().colwise().squaredNorm();
  const double faint = kFaintShare * kUnitNoiseBinPower * powers.sum();
  const std::size_t hop = stft_.hop_samples();
  const auto bins = static_cast<double>(std::min(kEdges.back(), hop));
  frames_ = std::max<Eigen::Index>(0, pair.rows() / hop_samples() - 1);
  for (Eigen::Index frame = 0; frame < frames_; ++frame) {
    for (int i = 0; i < 2; ++i) {
      const float* first = pair.col(i).data() + frame * hop;
      stft_.analyse({first, hop}, {first + hop, hop}, 0, spectra_[i]);
    }
    for (Eigen::Index band = 0; band < kCellsPerFrame; ++band) {
      Cell cell = Cell::Zero();
      for (std::size_t bin = kEdges[band]; bin < std::min(kEdges[band + 1], hop); ++bin) {
        const std::complex<double> a = spectra_[0][bin];
        const std::complex<double> b = spectra_[1][bin];
        cell +=
            Cell(std::norm(a), std::norm(b), a.real() * b.real() + a.imag() * b.imag(), 1 / bins);
      }
      const double power = cell[0] + cell[1];
      cell.head<2>() += kFloorShare * power + kLeastPower;
      const double heard =
          (powers[0] * cell[0] + powers[1] * cell[1]) / (cell[3] * bins + kLeastPower);
      cell[3] *= power > kLeastPower ? heard / (heard + faint) : 0;
      cells_.row(frame * kCellsPerFrame + band) = cell;
    }
  }
}

double Cells::dependence(Frames frames, const Eigen::Matrix2d& unmixing) const {
  const Eigen::RowVector2d a = unmixing.row(0);
  const Eigen::RowVector2d b = unmixing.row(1);
  double sum = 0;
  for (Eigen::Index i = 0; i < frames.count * kCellsPerFrame; ++i) {
    const Cell cell = cells_.row(frames.first * kCellsPerFrame + i);
    const double unseen = kUnseenShare * (cell[0] + cell[1]);
    const double squared_correlation =
        std::pow(between(cell, a, b), 2) /
        ((between(cell, a, a) + unseen) * (between(cell, b, b) + unseen));
    sum -= cell[3] * std::log(1 - squared_correlation);
  }
  return sum;
}

Eigen::Matrix2d Cells::fitted(Frames frames, Eigen::Matrix2d unmixing) const {
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const Eigen::RowVector2d a = unmixing.row(0);
    const Eigen::RowVector2d b = unmixing.row(1);
    // The outputs' covariances, averaged against the power of the first and of the second.
    double weight = 0;
    double b_over_a = 0;
    double a_over_b = 0;
    double cross_over_a = 0;
    double cross_over_b = 0;
    for (Eigen::Index i = 0; i < frames.count * kCellsPerFrame; ++i) {
      const Cell cell = cells_.row(frames.first * kCellsPerFrame + i);
      const double in_a = between(cell, a, a);
      const double in_b = between(cell, b, b);
      const double cross = between(cell, a, b);
      const double share = cell[3];
      weight += share;
      b_over_a += share * in_b / in_a;
      a_over_b += share * in_a / in_b;
      cross_over_a += share * cross / in_a;
      cross_over_b += share * cross / in_b;
    }
    // The rows (1, t) and (u, 1) diagonalise both averages, where t and 1/u solve one quadratic.
    const double square = cross_over_a * weight - b_over_a * cross_over_b;
    const double linear = weight * weight - b_over_a * a_over_b;
    const double constant = weight * cross_over_b - cross_over_a * a_over_b;
    const double root =
        (std::sqrt(std::max(0.0, linear * linear - 4 * square * constant)) - linear) / 2;
    if (!(weight > 0 && root > 1e-9 * weight * weight)) {
      break;
    }
    unmixing.row(0) = (a + constant / root * b).normalized();
    unmixing.row(1) = (b + square / root * a).normalized();
  }
  return unmixing;
}

}  // namespace speechprivacy::ica
