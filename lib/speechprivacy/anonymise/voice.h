#pragma once

#include <cstddef>
#include <span>

#include "speechprivacy/spectral/fft.h"

namespace speechprivacy {

enum class VoiceMethod { kResynth, kChorus, kMcAdams };

// The bins below 8 kHz. Methods that rebuild speech leave the rest empty.
inline constexpr std::size_t kVoiceBins = 256;

// One way to keep the words and change who says them, a frame at a time.
class Voice {
 public:
  virtual ~Voice() = default;

  // Someone else may speak from the next frame on. Called before the first frame too.
  virtual void start_turn() {}

  // Adds the changed `speech` to `spectrum`.
  virtual void add_to(std::span<Bin> spectrum, std::span<const Bin> speech) = 0;
};

}  // namespace speechprivacy
