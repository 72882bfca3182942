#pragma once

#include <span>

#include "speechprivacy/detect/analyser.h"
#include "speechprivacy/scrub/noise_floor.h"
#include "speechprivacy/scrub/random.h"

namespace speechprivacy {

// Keep or replace: a cell that the network takes for background stays, and any other gives way to
// noise at the background's floor. Turning speech down would hide nothing, and holes would spell
// it out.
class Scrubber {
 public:
  void set_sensitivity(float sensitivity);

  void prefetch() const { floor_.prefetch(); }

  // Learns from a frame that passes untouched.
  void observe(const Frame& frame);

  // Adds what stays to `scrubbed`, and the power that is to replace the rest to `fill_power`.
  void keep(const Frame& frame, const Bands& background_share, std::span<Bin> scrubbed,
            Bands& fill_power);

  // The constant to restore with the scrubbed frame: that of the last frame whose lowest band
  // was kept.
  float offset() const { return offset_; }

 private:
  NoiseFloor floor_;
  float replace_below_ = 1;
  float keep_above_ = 2;
  float offset_ = 0;
};

void add_fill(const Bands& fill_power, Random& random, std::span<Bin> scrubbed);

}  // namespace speechprivacy
