#include "speechprivacy/adaptive/adaptive_cutter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "speechprivacy/adaptive/canceller.h"
#include "speechprivacy/adaptive/change_finder.h"
#include "speechprivacy/adaptive/noise_identifier.h"
#include "speechprivacy/ica/solver.h"
#include "speechprivacy/spatial/dead_channel.h"

namespace speechprivacy::ica {
namespace {

// Room to see a change that lies just after a block, and the frames after that.
constexpr Eigen::Index kLookAheadHops = 12;
constexpr double kReportedChangeDb = 2;
constexpr double kDistancePerDb = 0.1;
// In nats a bin. Chance leaves a little less than this between two sources.
constexpr double kDependenceOfTwoNoises = 0.04;
constexpr double kCancellerMarginDb = 0.5;

class AdaptiveCutter final : public Cutter {
 public:
  AdaptiveCutter(int rate_hz, std::vector<NoiseTemplate> templates, Contrast contrast,
                 Eigen::Index block, SeparatorObservers observers)
      : look_ahead_(kLookAheadHops * static_cast<Eigen::Index>(hop_samples_at(rate_hz))),
        // Every block studies the look-ahead too, so shorter ones would only repeat that work.
        block_(std::max(block, look_ahead_)),
        observers_(std::move(observers)),
        changes_(rate_hz, longest_window()),
        noise_(rate_hz, std::move(templates)),
        solver_(rate_hz, longest_window(), contrast, true),
        cells_(rate_hz, longest_window()),
        canceller_(rate_hz, longest_window()),
        output_(longest_window()) {}

  Eigen::Index longest_block() const override { return block_; }
  Eigen::Index look_ahead() const override { return look_ahead_; }

  Eigen::Index cut(const Window& window, Eigen::Ref<Eigen::MatrixXf> talker) override {
    const Eigen::Index seen = std::min(window.samples.rows(), window.done + block_ + look_ahead_);
    const Eigen::Index start = std::max<Eigen::Index>(0, window.done - since_change_);
    // All that is known of this mixture, and perhaps the start of the next.
    const Block mixture = window.samples.middleRows(start, seen - start);
    const Eigen::Index done = window.done - start;
    const auto change = changes_.first_change(mixture, std::max(done + 1, changes_.margin()));
    const Eigen::Index end = std::min(done + block_, change.value_or(mixture.rows()));
    const Block block = mixture.middleRows(done, end - done);

    identify_noise(block, window.position);
    const Block studied =
        mixture.topRows(change.value_or(std::max(end, mixture.rows() - changes_.margin())));
    separate(studied, done, talker.topRows(block.rows()));

    since_change_ = end == change ? 0 : end;
    if (end == change && observers_.mixture_change) {
      observers_.mixture_change(window.position + block.rows());
    }
    return block.rows();
  }

 private:
  Eigen::Index longest_window() const { return 2 * (block_ + look_ahead_); }

  void identify_noise(const Block& block, std::uint64_t position) {
    Eigen::Index loudest = 0;
    block.colwise().squaredNorm().maxCoeff(&loudest);
    const bool alive =
        block.col(0).squaredNorm() > kDeadPowerRatio * block.col(loudest).squaredNorm();
    noise_.hear(block.col(alive ? 0 : loudest));
    if (!noise_.knows_noise()) {
      return;
    }
    verdict_ = noise_.verdict();
    const auto drift_db =
        Octaves::Map(verdict_.levels_db.data()) - Octaves::Map(reported_.levels_db.data());
    if (observers_.noise &&
        (reported_.noise != verdict_.noise || reported_.second_noise != verdict_.second_noise ||
         drift_db.abs().maxCoeff() > kReportedChangeDb)) {
      reported_ = verdict_;
      observers_.noise(position, verdict_);
    }
  }

  // `talker` starts at sample `first` of the mixture.
  void separate(const Block& mixture, Eigen::Index first, Eigen::Ref<Eigen::MatrixXf> talker) {
    const Block block = mixture.middleRows(first, talker.rows());
    const auto coarse = solver_.solve(
        mixture, verdict_.noise != nullptr ? verdict_.noise->method : IcaMethod::kFastIca);
    if (!coarse) {
      solver_.extract(block, talker);
      return;
    }
    cells_.measure(solver_.whitener());
    const Cells::Frames all{0, cells_.frames()};
    const Eigen::Matrix2d fine = cells_.fitted(all, *coarse);
    const int speech = speech_among(fine);
    // What no unmixing can make independent may hold a third source, which misleads the fit.
    if (cells_.dependence(all, fine) > kDependenceOfTwoNoises * static_cast<double>(all.count)) {
      const int coarse_speech = speech_among(*coarse);
      const auto noise = canceller_.noise_in(solver_.pair(), *coarse, coarse_speech);
      const double cancelled = depth_of(output(*coarse, coarse_speech) -= noise);
      if (cancelled > depth_of(output(fine, speech)) + kCancellerMarginDb) {
        solver_.choose(*coarse, coarse_speech);
        solver_.extract(block, talker);
        for (Eigen::Index channel = 0; channel < talker.cols(); ++channel) {
          talker.col(channel) -= solver_.gain_in(channel) * noise.segment(first, talker.rows());
        }
        return;
      }
    }
    solver_.choose(fine, speech);
    solver_.extract(block, talker);
  }

  // How far a signal's typical level lies under its mean power, in dB. Noise makes it shallower.
  double depth_of(const Eigen::Ref<const Eigen::VectorXf>& signal) const {
    const Eigen::Index hop = cells_.hop_samples();
    const Eigen::Index hops = signal.size() / hop;
    const double mean = signal.head(hops * hop).squaredNorm() / static_cast<double>(hops);
    double sum = 0;
    for (Eigen::Index i = 0; i < hops; ++i) {
      sum -= 10 * std::log10(signal.segment(i * hop, hop).squaredNorm() / mean + 1e-12);
    }
    return sum / static_cast<double>(hops);
  }

  // Valid until the next call.
  Eigen::Ref<Eigen::VectorXf> output(const Eigen::Matrix2d& unmixing, int row) {
    const Pair pair = solver_.pair();
    return output_.head(pair.rows()) = output_of(pair, unmixing, row).matrix();
  }

  // The distance from the noise cannot decide before the noise is known, or between two noises.
  int speech_among(const Eigen::Matrix2d& unmixing) {
    const auto likeness = [&](int row) {
      const double distance = noise_.knows_noise() ? noise_.distance_of(output(unmixing, row)) : 0;
      return distance + kDistancePerDb * solver_.modulation_of(unmixing, row);
    };
    return likeness(0) >= likeness(1) ? 0 : 1;
  }

  Eigen::Index look_ahead_;
  Eigen::Index block_;
  SeparatorObservers observers_;
  ChangeFinder changes_;
  NoiseIdentifier noise_;
  Solver solver_;
  Cells cells_;
  Canceller canceller_;
  Eigen::VectorXf output_;
  NoiseVerdict verdict_;
  NoiseVerdict reported_;
  Eigen::Index since_change_ = 0;
};

}  // namespace

std::unique_ptr<Cutter> make_adaptive_cutter(const AudioFormat& format,
                                             std::vector<NoiseTemplate> templates,
                                             Contrast contrast, Eigen::Index block_samples,
                                             SeparatorObservers observers) {
  return std::make_unique<AdaptiveCutter>(format.rate_hz, std::move(templates), contrast,
                                          block_samples, std::move(observers));
}

}  // namespace speechprivacy::ica
