#pragma once

#include <Eigen/Core>
#include <cstddef>

#include "speechprivacy/detect/model.h"
#include "speechprivacy/spectral/bands.h"
#include "speechprivacy/stream/history.h"

namespace speechprivacy {

using BandValues = Eigen::Array<float, kNetworkBands, 1>;

// Weighs where a cell comes from together with what the network makes of it. Each is a poor
// witness in a real room, but they err in different cells.
class SpatialEvidence {
 public:
  explicit SpatialEvidence(std::size_t channels);

  // The shares of the talker's power and of the background's that the beam takes from now on.
  void set_beam(const BandValues& talker_taken, const BandValues& background_taken);

  // For each frame: the log-likelihood ratio of the talker's place to the background's, in the
  // frame after the one that `refine` is then about.
  void advance(const BandValues& talker_likelihood);

  // As in Unmixer.
  void refine(const Bands& whole, Bands& rest, Bands& talker) const;

 private:
  // What the beam adds to the log-odds of background, in each part.
  struct Gains {
    BandValues rest = BandValues::Zero();
    BandValues talker = BandValues::Zero();
    // From 0 to 1: whether the beam tells the two apart at all.
    BandValues use = BandValues::Zero();
  };

  float likelihood_scale_;
  Gains beam_;
  History<Gains, model::kLookAhead + 1> gains_;
  History<BandValues, 3> likelihoods_{BandValues::Zero()};
};

}  // namespace speechprivacy
