#pragma once

#include <Eigen/Core>

#include "speechprivacy/ica/block.h"

namespace speechprivacy::ica {

// Two microphones can null only one noise at a time, but they can null another in each part of the
// spectrum. This filters the output that has no speech into the noise that the other still holds.
class Canceller {
 public:
  Canceller(int rate_hz, Eigen::Index longest_block);

  // The noise in output `row`. Valid until the next call.
  Eigen::Ref<const Eigen::VectorXf> noise_in(const Pair& pair, const Eigen::Matrix2d& unmixing,
                                             int row);

 private:
  static constexpr int kBands = 7;

  void split_into_bands(Eigen::Index samples);

  int rate_hz_;
  Eigen::Matrix<float, Eigen::Dynamic, kBands> bands_;
  Eigen::VectorXf speech_;
  Eigen::VectorXf noise_;
};

}  // namespace speechprivacy::ica
