#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "speechprivacy/spectral/fft.h"
#include "speechprivacy/stream/format.h"

namespace speechprivacy {

// Picks the microphone that stands for all: the first, unless it is dead or far quieter than
// another. A sum of microphones would cancel some frequencies, and with them part of the scene.
class ReferenceChannel {
 public:
  // Leave this out during speech, so that the choice cannot follow a talker's words.
  void adapt(std::span<const Spectrum> channels);

  std::size_t index() const { return index_; }

 private:
  std::array<float, kMaxChannels> power_{};
  std::size_t index_ = 0;
};

}  // namespace speechprivacy
