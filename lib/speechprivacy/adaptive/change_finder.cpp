#include "speechprivacy/adaptive/change_finder.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace speechprivacy::ica {
namespace {

// On either side, apart from the frame that straddles the change.
constexpr Eigen::Index kSideFrames = 4;
// In nats for each bin and frame.
constexpr double kLeastGain = 0.3;

Cells::Frames frames_before(Eigen::Index hop) { return {hop - 1 - kSideFrames, kSideFrames}; }
Cells::Frames frames_after(Eigen::Index hop) { return {hop, kSideFrames}; }

// How surprising each sample is under one side's mixture.
class SideModel {
 public:
  SideModel(const Pair& side, const Eigen::Matrix2d& unmixing) : unmixing_(unmixing) {
    const Eigen::Index steps = side.rows() - 1;
    constant_ = -std::log(std::abs(unmixing.determinant()) + kTiny);
    for (int row = 0; row < 2; ++row) {
      const auto output = output_of(side, unmixing, row);
      const auto earlier = output.head(steps);
      const auto later = output.tail(steps);
      const float slope = (earlier * later).sum() / (earlier.square().sum() + kTiny);
      slopes_[row] = slope;
      scales_[row] = (later - slope * earlier).abs().mean() + kTiny;
      constant_ += std::log(scales_[row]);
    }
  }

  // `neighbour` is the next sample towards this side. Cauchy's tails forgive a word's onset.
  double surprise_at(const Pair& pair, Eigen::Index sample, Eigen::Index neighbour) const {
    const auto outputs = [&](Eigen::Index i) {
      return (unmixing_ * pair.row(i).transpose().cast<double>()).array().eval();
    };
    const Eigen::Array2d errors = (outputs(sample) - slopes_ * outputs(neighbour)) / scales_;
    return constant_ + std::log((1 + errors.square()).prod());
  }

 private:
  static constexpr float kTiny = 1e-12F;

  Eigen::Matrix2d unmixing_;
  Eigen::Array2d slopes_;
  Eigen::Array2d scales_;
  double constant_;
};

}  // namespace

ChangeFinder::ChangeFinder(int rate_hz, Eigen::Index longest_block)
    : whitener_(longest_block),
      cells_(rate_hz, longest_block),
      unmixings_(longest_block / cells_.hop_samples()) {}

Eigen::Index ChangeFinder::margin() const { return (kSideFrames + 2) * cells_.hop_samples(); }

std::optional<Eigen::Index> ChangeFinder::first_change(const Block& block, Eigen::Index from) {
  if (!whitener_.whiten(block)) {
    return std::nullopt;
  }
  cells_.measure(whitener_);
  const Eigen::Index last_run = cells_.frames() - kSideFrames;
  Eigen::Matrix2d unmixing = Eigen::Matrix2d::Identity();
  for (Eigen::Index first = 0; first <= last_run; ++first) {
    unmixings_[first] = unmixing = cells_.fitted({first, kSideFrames}, unmixing);
  }

  // The gain climbs while a change moves to the middle. It counts once no later one is higher.
  double highest = kLeastGain;
  Eigen::Index peak = 0;
  for (Eigen::Index hop = std::max(kSideFrames + 1, from / cells_.hop_samples()); hop <= last_run;
       ++hop) {
    if (const double gain = gain_of_change_at(hop); gain > highest) {
      highest = gain;
      peak = hop;
    } else if (peak > 0 && hop - peak >= kSideFrames) {
      break;
    }
  }
  return peak > 0 ? std::optional(std::max(from, exact_change_near(peak))) : std::nullopt;
}

double ChangeFinder::gain_of_change_at(Eigen::Index hop) const {
  const Cells::Frames before = frames_before(hop);
  const Cells::Frames after = frames_after(hop);
  const Eigen::Matrix2d& earlier = unmixings_[before.first];
  const Eigen::Matrix2d& later = unmixings_[after.first];
  // A side without speech says little of the talker, so only the better of the two has to serve.
  // One fitted to both would not do: it could take the noise's two places for two sources.
  const double loss_before = cells_.dependence(before, later) - cells_.dependence(before, earlier);
  const double loss_after = cells_.dependence(after, earlier) - cells_.dependence(after, later);
  return std::min(loss_before, loss_after) / kSideFrames;
}

Eigen::Index ChangeFinder::exact_change_near(Eigen::Index hop) const {
  const Pair pair = whitener_.pair();
  const Eigen::Index length = cells_.hop_samples();
  const Eigen::Index first = (hop - 2) * length;
  const Eigen::Index end = (hop + 2) * length;
  const SideModel earlier(pair.middleRows(first - length, length),
                          unmixings_[frames_before(hop).first]);
  const SideModel later(pair.middleRows(end, length), unmixings_[hop]);
  Eigen::Index change = first;
  double surprise = 0;
  double least = 0;
  for (Eigen::Index i = first; i < end; ++i) {
    surprise += earlier.surprise_at(pair, i, i - 1) - later.surprise_at(pair, i, i + 1);
    if (surprise < least) {
      least = surprise;
      change = i + 1;
    }
  }
  return change;
}

}  // namespace speechprivacy::ica
