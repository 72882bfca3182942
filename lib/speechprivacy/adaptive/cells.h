#pragma once

#include <Eigen/Core>

#include "speechprivacy/ica/whitener.h"
#include "speechprivacy/spectral/stft.h"

namespace speechprivacy::ica {

// A pair's covariance in each cell of a coarse spectrogram. The right unmixing makes every one of
// them diagonal (Pham and Cardoso, 2001). Each source is faint in some cells, and those show the
// least trace of the other, so this is far sharper than a contrast on the waveform.
class Cells {
 public:
  Cells(int rate_hz, Eigen::Index longest_block);

  Eigen::Index hop_samples() const { return static_cast<Eigen::Index>(stft_.hop_samples()); }

  // Frame n covers hops n and n + 1.
  void measure(const Whitener& whitener);
  Eigen::Index frames() const { return frames_; }

  struct Frames {
    Eigen::Index first;
    Eigen::Index count;
  };

  // The mutual information that an unmixing leaves in those frames, in nats a bin, summed over
  // them.
  double dependence(Frames frames, const Eigen::Matrix2d& unmixing) const;

  // The unmixing of least dependence, starting from `unmixing`. The rows keep their order.
  Eigen::Matrix2d fitted(Frames frames, Eigen::Matrix2d unmixing) const;

 private:
  Stft stft_;
  std::array<Spectrum, 2> spectra_;
  Eigen::Index frames_ = 0;
  // A row for each cell, frame by frame: the two powers, the cross term, and its share of the bins.
  Eigen::ArrayX4d cells_;
};

}  // namespace speechprivacy::ica
