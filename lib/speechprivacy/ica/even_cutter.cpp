#include <algorithm>
#include <cmath>

#include "speechprivacy/ica/cutter.h"
#include "speechprivacy/ica/solver.h"

namespace speechprivacy::ica {
namespace {

constexpr double kMemoryS = 2;
// Under this, neither output is speech.
constexpr double kLeastModulationDb = 2;

class EvenCutter final : public Cutter {
 public:
  EvenCutter(const AudioFormat& format, IcaMethod method, Contrast contrast, Eigen::Index block)
      : method_(method),
        block_(block),
        memory_(std::exp(-static_cast<double>(block) / format.rate_hz / kMemoryS)),
        solver_(format.rate_hz, block, contrast, method == IcaMethod::kKernel) {}

  Eigen::Index longest_block() const override { return block_; }
  Eigen::Index look_ahead() const override { return 0; }

  Eigen::Index cut(const Window& window, Eigen::Ref<Eigen::MatrixXf> talker) override {
    const Eigen::Index end = std::min(window.done + block_, window.samples.rows());
    // A last block that is short borrows from the one before.
    const Block studied = window.samples.topRows(end).bottomRows(std::min(block_, end));
    if (const auto unmixing = solver_.solve(studied, method_)) {
      identify_speech(*unmixing);
    }
    const Eigen::Index length = end - window.done;
    solver_.extract(studied.bottomRows(length), talker.topRows(length));
    return length;
  }

 private:
  // Speech is the output whose level has lately moved more.
  void identify_speech(const Eigen::Matrix2d& unmixing) {
    const double first = solver_.modulation_of(unmixing, 0);
    const double second = solver_.modulation_of(unmixing, 1);
    if (std::max(first, second) < kLeastModulationDb) {
      return;
    }
    const double lead_db = first - second + memory_ * std::pow(solver_.continuity(), 2) * lead_db_;
    solver_.choose(unmixing, lead_db >= 0 ? 0 : 1);
    lead_db_ = std::abs(lead_db);
  }

  IcaMethod method_;
  Eigen::Index block_;
  double memory_;
  Solver solver_;
  double lead_db_ = 0;
};

}  // namespace

std::unique_ptr<Cutter> make_even_cutter(const AudioFormat& format, IcaMethod method,
                                         Contrast contrast, Eigen::Index block_samples) {
  return std::make_unique<EvenCutter>(format, method, contrast, block_samples);
}

}  // namespace speechprivacy::ica
