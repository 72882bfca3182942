#pragma once

#include <cstddef>

#include "speechprivacy/spectral/bands.h"

namespace speechprivacy {

// Puts a burst of noise where a shout was taken out, so that a cry for help still raises the level.
// The burst has one shape and takes nothing from the shout but on and off.
class ShoutMarker {
 public:
  // For each part of a frame.
  void hear(const Bands& power, const Bands& background_share);
  // Ends the frame.
  void add_to(Bands& fill_power);
  // In place of both, for a frame without speech.
  void rest();

 private:
  // Of the speech, against full scale, over about the last 100 ms.
  float low_power_ = 0;
  float high_power_ = 0;
  float loudest_talk_ = 0;
  float burst_power_ = 0;
  std::size_t frames_left_ = 0;
};

}  // namespace speechprivacy
