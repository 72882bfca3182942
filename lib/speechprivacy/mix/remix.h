#pragma once

#include <cstddef>
#include <span>

#include "speechprivacy/score/scores.h"
#include "speechprivacy/stream/encoding.h"

namespace speechprivacy {

struct MixInput {
  // Empty for silence.
  std::span<const std::byte> bytes;
  Encoding encoding = Encoding::kF32;
  std::size_t channels = 1;
  double volume = 1;
};

// Fills `output`, in the background's format, with the sum of both inputs. `speech` has one channel
// or as many as `background`. Integers saturate, and values that are not finite count as silence.
// `meter` hears the output against the background as it came in.
void remix(const MixInput& background, const MixInput& speech, std::span<std::byte> output,
           IntactnessMeter& meter);

}  // namespace speechprivacy
