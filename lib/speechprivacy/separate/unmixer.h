#pragma once

#include <cstddef>
#include <span>

#include "speechprivacy/detect/analyser.h"

namespace speechprivacy {

// Uses several microphones to tell which part of a channel comes from the talker's place.
class Unmixer {
 public:
  virtual ~Unmixer() = default;

  // For each frame, first: writes that part of the analyser's newest frame.
  virtual void split(const Analyser& analyser, std::span<Bin> talker) = 0;

  // The rest is about the analyser's delayed frame.

  // For each frame, last. `background_share` is null while nobody speaks.
  virtual void learn(const Bands* /*background_share*/) {}

  // Given the background's share that the network finds in the whole frame and in each of its
  // parts, improves on the last two.
  virtual void refine(const Bands& /*whole*/, Bands& /*rest*/, Bands& /*talker*/) const {}

  virtual void talker_in(std::size_t channel, std::span<Bin> talker) = 0;
};

}  // namespace speechprivacy
