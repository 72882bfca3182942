#include "speechprivacy/spatial/place.h"

namespace speechprivacy {
namespace {

// Added to the diagonal of a covariance of unit trace. It bounds a null's depth, and keeps the
// factorisation of identical or dead channels well above single precision's rounding.
constexpr float kLoading = 1e-5F;

}  // namespace

Place::Place(std::size_t channels, float prior_cells, float remembered_cells)
    : channels_(channels),
      remembered_cells_(remembered_cells),
      cells_seen_(Lanes::Constant(prior_cells)),
      diagonal_(channels, Lanes::Ones()),
      lower_(below(channels, 0)),
      factor_inverse_diagonal_(channels),
      factor_lower_(lower_.size()),
      scratch_(channels) {
  factorise();
}

void Place::learn(const ChannelLanes& cells, const Lanes& membership, const Lanes& distance) {
  // Digital silence comes from nowhere.
  const Lanes counted = membership * (distance * (1 / kLeastDistance) - 1).max(0).min(1);
  cells_seen_ = (cells_seen_ + counted).min(remembered_cells_);
  const Lanes rate = counted / cells_seen_;
  const Lanes retained = 1 - rate;
  const Lanes weight = rate * static_cast<float>(channels_) / distance;
  for (std::size_t row = 0; row < channels_; ++row) {
    diagonal_[row] = retained * diagonal_[row] + weight * cells[row].norm();
    const ComplexLanes weighted{weight * cells[row].real, weight * cells[row].imag};
    for (std::size_t column = 0; column < row; ++column) {
      ComplexLanes& entry = lower_[below(row, column)];
      entry.scale(retained);
      entry.add_product<1, kConjugated>(cells[column], weighted);
    }
  }
}

void Place::factorise() {
  Lanes trace = Lanes::Zero();
  for (const Lanes& power : diagonal_) {
    trace += power;
  }
  const Lanes to_unit_trace = trace.inverse();
  Lanes root_determinant = Lanes::Ones();
  for (std::size_t row = 0; row < channels_; ++row) {
    diagonal_[row] *= to_unit_trace;
    Lanes pivot = diagonal_[row] + kLoading;
    for (std::size_t column = 0; column < row; ++column) {
      lower_[below(row, column)].scale(to_unit_trace);
      ComplexLanes& entry = factor_lower_[below(row, column)] = lower_[below(row, column)];
      for (std::size_t k = 0; k < column; ++k) {
        entry.add_product<-1, kConjugated>(factor_lower_[below(column, k)],
                                           factor_lower_[below(row, k)]);
      }
      entry.scale(factor_inverse_diagonal_[column]);
      pivot -= entry.norm();
    }
    const Lanes root = pivot.max(kLoading).sqrt();
    factor_inverse_diagonal_[row] = root.inverse();
    root_determinant *= root;
  }
  log_determinant_ = 2 * root_determinant.log();
}

void Place::substitute_forwards(ChannelLanes& vector) const {
  for (std::size_t row = 0; row < channels_; ++row) {
    for (std::size_t column = 0; column < row; ++column) {
      vector[row].add_product<-1>(factor_lower_[below(row, column)], vector[column]);
    }
    vector[row].scale(factor_inverse_diagonal_[row]);
  }
}

Lanes Place::distance_of(const ChannelLanes& cells) {
  scratch_ = cells;
  substitute_forwards(scratch_);
  Lanes distance = Lanes::Constant(kLeastDistance);
  for (const ComplexLanes& whitened : scratch_) {
    distance += whitened.norm();
  }
  return distance;
}

void Place::solve(ChannelLanes& vector) const {
  substitute_forwards(vector);
  for (std::size_t column = channels_; column-- > 0;) {
    for (std::size_t row = column + 1; row < channels_; ++row) {
      vector[column].add_product<-1, kConjugated>(factor_lower_[below(row, column)], vector[row]);
    }
    vector[column].scale(factor_inverse_diagonal_[column]);
  }
}

void Place::multiply(const ChannelLanes& vector, ChannelLanes& product) const {
  for (std::size_t row = 0; row < channels_; ++row) {
    product[row] = vector[row];
    product[row].scale(diagonal_[row] + kLoading);
    for (std::size_t column = 0; column < row; ++column) {
      product[row].add_product(lower_[below(row, column)], vector[column]);
      product[column].add_product<1, kConjugated>(lower_[below(row, column)], vector[row]);
    }
  }
}

}  // namespace speechprivacy
