#pragma once

#include <optional>
#include <vector>

#include "speechprivacy/adaptive/cells.h"
#include "speechprivacy/ica/whitener.h"

namespace speechprivacy::ica {

// Finds where the mixing changes: the moments at which one unmixing for the time before and
// another for the time after do far better than any single one.
class ChangeFinder {
 public:
  ChangeFinder(int rate_hz, Eigen::Index longest_block);

  // How much of the block it needs on either side of a change, and the least between two.
  Eigen::Index margin() const;

  // The first sample after the first change that lies at `from` or later.
  std::optional<Eigen::Index> first_change(const Block& block, Eigen::Index from);

 private:
  double gain_of_change_at(Eigen::Index hop) const;
  Eigen::Index exact_change_near(Eigen::Index hop) const;

  Whitener whitener_;
  Cells cells_;
  // For the run of frames that starts with each.
  std::vector<Eigen::Matrix2d> unmixings_;
};

}  // namespace speechprivacy::ica
