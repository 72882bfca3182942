#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "speechprivacy/detect/analyser.h"
#include "speechprivacy/separate/observers.h"

namespace speechprivacy {

// The direction of whoever speaks, for evenly spaced microphones in a line. It steers the
// phase-only cross-spectra of the cells that the network takes for speech (SRP-PHAT).
class DirectionFinder {
 public:
  DirectionFinder(const AudioFormat& format, double spacing_m);

  // Has a result after each half second of speech, which ends within the hop at `position()`.
  std::optional<Direction> process(const InputHop& hop);
  std::uint64_t position() const { return analyser_.report().position; }

 private:
  struct Phases {
    void add(Bin phase, float share) {
      sum += share * phase;
      weight += share;
    }

    Bin sum;
    float weight = 0;
  };

  struct Cell {
    Phases speech;
    Phases background;
  };

  void add_frame();
  double agreement_with(double delay_s) const;
  // Uses the cells up.
  std::optional<Direction> best_direction();

  double longest_delay_s_;
  Stft stft_;
  double bin_hz_;
  Analyser analyser_;
  std::vector<Spectrum> channels_;
  std::vector<float> shares_;
  // Summed over the pairs that are one, two and more places apart.
  std::vector<std::vector<Cell>> cells_;
  std::size_t frames_ = 0;
};

}  // namespace speechprivacy
