#include "speechprivacy/ica/solver.h"

#include <Eigen/LU>
#include <cmath>
#include <numbers>

#include "speechprivacy/ica/fastica.h"
#include "speechprivacy/ica/jade.h"

namespace speechprivacy::ica {
namespace {

constexpr int kLevelMs = 16;
constexpr double kLeastPower = 1e-12;
constexpr double kLoudestPowerRatio = 4;

}  // namespace

Solver::Solver(int rate_hz, Eigen::Index longest_block, Contrast contrast, bool needs_kernel)
    : level_samples_(rate_hz * kLevelMs / 1000),
      contrast_(contrast),
      whitener_(longest_block),
      kernel_(needs_kernel ? longest_block : 0) {}

std::optional<Eigen::Matrix2d> Solver::solve(const Block& block, IcaMethod method) {
  if (weights_.size() == 0) {
    weights_ = gains_ = ChannelVector::Zero(block.cols());
  }
  if (!whitener_.whiten(block)) {
    return std::nullopt;
  }
  const Eigen::Vector2d last_talker = whitener_.to_channels().transpose().lazyProduct(weights_);
  const double start = std::atan2(last_talker[1], last_talker[0]);
  const double angle = method == IcaMethod::kFastIca ? fastica_angle(pair(), contrast_, start)
                       : method == IcaMethod::kJade  ? jade_angle(pair())
                                                     : kernel_.angle_for(pair());
  const double turn = std::remainder(angle - start, std::numbers::pi / 2);
  continuity_ = std::cos(2 * turn);
  return rotation_by(start + turn);
}

double Solver::modulation_of(const Eigen::Matrix2d& unmixing, int row) const {
  const Pair signals = pair();
  const auto output = output_of(signals, unmixing, row);
  double sum = 0;
  double squares = 0;
  double count = 0;
  for (Eigen::Index first = 1; first + level_samples_ <= signals.rows(); first += level_samples_) {
    // Differences, since a rumble's level wanders as much as a voice's.
    const double power =
        (output.segment(first, level_samples_) - output.segment(first - 1, level_samples_))
            .square()
            .mean();
    const double level_db = 10 * std::log10(power + kLeastPower);
    sum += level_db;
    squares += level_db * level_db;
    ++count;
  }
  return count < 2 ? 0 : std::sqrt(std::max(0.0, squares - sum * sum / count) / (count - 1));
}

void Solver::choose(const Eigen::Matrix2d& unmixing, int row) {
  weights_ = whitener_.to_pair().lazyProduct(unmixing.row(row).transpose());
  // Back through the mixing, which also fixes the scale and the sign.
  gains_ = whitener_.to_channels().lazyProduct(unmixing.inverse().col(row));
}

void Solver::extract(const Block& block, Eigen::Ref<Eigen::MatrixXf> talker) const {
  combine(block, whitener_.mean(), weights_, talker.col(0));
  // A filter from another mixture could make the talker far louder than all that was heard.
  const bool plausible = talker.col(0).squaredNorm() * gains_.squaredNorm() <=
                         kLoudestPowerRatio * block.squaredNorm();
  for (Eigen::Index channel = talker.cols(); channel-- > 0;) {
    talker.col(channel) = (plausible ? gain_in(channel) : 0) * talker.col(0);
  }
}

}  // namespace speechprivacy::ica
