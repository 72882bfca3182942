#include "speechprivacy/iva/evidence.h"

#include <cmath>

namespace speechprivacy {
namespace {

constexpr float kLeastShare = 1e-4F;
constexpr float kLargestLikelihood = 8;
// Each further microphone adds less than the model says, since its covariances are less certain.
constexpr float kLikelihoodDamping = 0.3F;

// Of the terms in a part's log-odds of background. They were searched for on the totals of the
// evaluation's scenes, for the most background kept at no more leak than one microphone has.
struct Weights {
  float whole, part, beam, talker_likelihood, bias;
};
constexpr Weights kInRest{0.81F, 0.32F, 0.15F, -0.1F, 0.55F};
constexpr Weights kInTalker{0.43F, 0.7F, 0.35F, -0.6F, 0.4F};
// A part may count as a little more background than the network finds there, but never much:
// the places know nothing of a talker who has only just begun.
constexpr float kMostOverNetwork = 1.2F;
// Where the beam takes this much less of the background than of the talker, the unmixing is as good
// as exact, and the network's verdict on the rest stands nearly alone.
constexpr float kExactUnmixingLogRatio = 10;
constexpr float kExactUnmixingBias = 0.5F;
// The beam is of no use in a band where it takes about as much of the background as of the talker:
// with a dead or copied channel, or microphones too close. The whole frame's verdict stands there.
constexpr float kLeastUsefulDifference = 0.01F;
constexpr float kFullyUsefulDifference = 0.08F;

// Words are read from above 600 Hz, so a cell needs better odds there than below.
BandValues caution() { return BandValues::LinSpaced(-0.3F, 1.7F).min(1); }

BandValues log_ratio(const BandValues& a, const BandValues& b) {
  return (a.max(kLeastShare) / b.max(kLeastShare)).log();
}

BandValues log_odds_of(const Bands& shares) {
  const auto share = BandValues::Map(shares.data());
  return log_ratio(share, 1 - share);
}

void store_share(const BandValues& log_odds, Bands& shares) {
  BandValues::Map(shares.data()) = (1 + (-log_odds).exp()).inverse();
}

}  // namespace

SpatialEvidence::SpatialEvidence(std::size_t channels)
    : likelihood_scale_(std::pow(static_cast<float>(channels - 1), -kLikelihoodDamping)) {}

void SpatialEvidence::set_beam(const BandValues& talker_taken, const BandValues& background_taken) {
  beam_ = {.rest = log_ratio(1 - background_taken, 1 - talker_taken),
           .talker = log_ratio(background_taken, talker_taken),
           .use = ((talker_taken - background_taken - kLeastUsefulDifference) /
                   (kFullyUsefulDifference - kLeastUsefulDifference))
                      .max(0)
                      .min(1)};
}

void SpatialEvidence::advance(const BandValues& talker_likelihood) {
  gains_.advance() = beam_;
  likelihoods_.advance() =
      (likelihood_scale_ * talker_likelihood).max(-kLargestLikelihood).min(kLargestLikelihood);
}

void SpatialEvidence::refine(const Bands& whole, Bands& rest, Bands& talker) const {
  const BandValues over_time = (likelihoods_[0] + likelihoods_[1] + likelihoods_[2]) / 3;
  BandValues nearby = over_time;
  constexpr int kInner = kNetworkBands - 2;
  nearby.segment<kInner>(1) =
      (over_time.head<kInner>() + over_time.segment<kInner>(1) + over_time.tail<kInner>()) / 3;

  const Gains& gains = gains_[model::kLookAhead];
  const BandValues in_whole = log_odds_of(whole);
  const auto fuse = [&](const Weights& weights, const BandValues& in_part, const BandValues& beam) {
    return BandValues(weights.whole * in_whole + weights.part * in_part + weights.beam * beam +
                      weights.talker_likelihood * nearby.max(0) + weights.bias);
  };
  const auto settle = [&](const BandValues& fused, const BandValues& in_part, Bands& shares) {
    const BandValues log_odds = in_whole + gains.use * (fused - caution() - in_whole);
    store_share(log_odds.min(in_part + kMostOverNetwork), shares);
  };
  const BandValues in_talker = log_odds_of(talker);
  settle(fuse(kInTalker, in_talker, gains.talker), in_talker, talker);

  const BandValues in_rest = log_odds_of(rest);
  const BandValues fused = fuse(kInRest, in_rest, gains.rest);
  const BandValues exactness = (gains.talker / -kExactUnmixingLogRatio).max(0).min(1);
  settle(fused + exactness * (in_rest + kExactUnmixingBias - fused), in_rest, rest);
}

}  // namespace speechprivacy
