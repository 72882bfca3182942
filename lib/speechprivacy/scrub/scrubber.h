#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/detect/analyser.h"
#include "speechprivacy/scrub/noise_floor.h"
#include "speechprivacy/scrub/random.h"

namespace speechprivacy {

// Keep or replace: a cell that the network takes for background stays, and any other gives way to
// noise at the background's floor. Turning speech down would hide nothing, and holes would spell
// it out.
class Scrubber {
 public:
  // `random` must outlive the scrubber.
  Scrubber(std::size_t bins, Random& random) : random_(random), per_bin_(bins) {}

  void set_sensitivity(float sensitivity);

  // Learns from a frame that passes untouched.
  void observe(const Frame& frame);

  void add_scrubbed(const Frame& frame, const Bands& background_share, std::span<Bin> scrubbed);

  // The constant to restore with the scrubbed frame: that of the last frame whose lowest band
  // was kept.
  float offset() const { return offset_; }

 private:
  Random& random_;
  NoiseFloor floor_;
  float replace_below_ = 1;
  float keep_above_ = 2;
  float offset_ = 0;
  std::vector<float> per_bin_;
};

}  // namespace speechprivacy
