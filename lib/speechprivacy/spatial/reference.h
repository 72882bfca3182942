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
  // During speech only a channel's death changes the choice, which must not follow the words.
  void process(std::span<const Spectrum> channels, bool during_speech);

  std::size_t index() const { return index_; }

 private:
  std::array<float, kMaxChannels> power_{};
  std::size_t index_ = 0;
  std::size_t frames_dead_ = 0;
};

}  // namespace speechprivacy
