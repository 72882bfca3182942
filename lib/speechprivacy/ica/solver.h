#pragma once

#include <optional>

#include "speechprivacy/ica/kernel_ica.h"
#include "speechprivacy/ica/method.h"
#include "speechprivacy/ica/whitener.h"

namespace speechprivacy::ica {

// Finds a block's two independent components, and keeps the filter that extracts the talker.
class Solver {
 public:
  Solver(int rate_hz, Eigen::Index longest_block, Contrast contrast, bool needs_kernel);

  // Returns rows that unmix `pair()`, of which the first is nearer to the last block's talker.
  // There are none if the block has no second component.
  std::optional<Eigen::Matrix2d> solve(const Block& block, IcaMethod method);

  const Whitener& whitener() const { return whitener_; }
  Pair pair() const { return whitener_.pair(); }

  // How far, from 0 to 1, that first row repeats the last block's talker.
  double continuity() const { return continuity_; }

  // The spread of an output's level over time, in dB: about 1 for steady noise, 10 for speech.
  double modulation_of(const Eigen::Matrix2d& unmixing, int row) const;

  // Makes that row the talker. Until the next call, the filter also serves the blocks that have no
  // talker to find, where any split would be arbitrary.
  void choose(const Eigen::Matrix2d& unmixing, int row);

  // The talker as each channel has it. `block` is part of the one last solved.
  void extract(const Block& block, Eigen::Ref<Eigen::MatrixXf> talker) const;
  float gain_in(Eigen::Index channel) const { return static_cast<float>(gains_[channel]); }

 private:
  Eigen::Index level_samples_;
  Contrast contrast_;
  Whitener whitener_;
  KernelIca kernel_;
  ChannelVector weights_;
  ChannelVector gains_;
  double continuity_ = 0;
};

}  // namespace speechprivacy::ica
