#pragma once

#include <cstddef>
#include <vector>

#include "speechprivacy/spatial/lanes.h"

namespace speechprivacy {

// Where one kind of sound comes from: its covariance R across the channels, in each bin, without
// its level. Each cell is weighted by the inverse of its distance, as in auxiliary-function IVA,
// so a faint cell teaches as much as a loud one and a stray one teaches little.
class Place {
 public:
  // That of digital silence.
  static constexpr float kLeastDistance = 1e-30F;

  // The first guess, that sound comes from everywhere, counts as `prior_cells` cells.
  Place(std::size_t channels, float prior_cells, float remembered_cells);

  // `membership` is how far each cell is of this kind, and `distance` is from `distance_of`, or the
  // power of all channels.
  void learn(const ChannelLanes& cells, const Lanes& membership, const Lanes& distance);

  // Brings the calls up to `log_determinant` up to date with what was learned.
  void factorise();

  // x* R^-1 x, which is small for cells that come from here.
  Lanes distance_of(const ChannelLanes& cells);
  // x = L^-1 x: the part of each channel that those before it do not predict, at unit power.
  void substitute_forwards(ChannelLanes& vector) const;
  Lanes unpredicted_power_in(std::size_t channel) const {
    return factor_inverse_diagonal_[channel].square().inverse();
  }
  // x = R^-1 x.
  void solve(ChannelLanes& vector) const;
  const Lanes& log_determinant() const { return log_determinant_; }

  // product = R x.
  void multiply(const ChannelLanes& vector, ChannelLanes& product) const;
  const Lanes& power_in(std::size_t channel) const { return diagonal_[channel]; }

 private:
  static std::size_t below(std::size_t row, std::size_t column) {
    return row * (row - 1) / 2 + column;
  }

  std::size_t channels_;
  float remembered_cells_;
  Lanes cells_seen_;
  std::vector<Lanes> diagonal_;
  std::vector<ComplexLanes> lower_;
  // R = L L*, by Cholesky.
  std::vector<Lanes> factor_inverse_diagonal_;
  std::vector<ComplexLanes> factor_lower_;
  Lanes log_determinant_;
  ChannelLanes scratch_;
};

}  // namespace speechprivacy
