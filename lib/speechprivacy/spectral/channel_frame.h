#pragma once

#include <cstddef>
#include <span>

#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/input_history.h"

namespace speechprivacy {

// Transforms one channel's frame whose earlier hop has age `age`, and returns the constant that it
// took out first.
inline float analyse_channel(Stft& stft, const InputHistory& input, std::size_t age,
                             std::size_t channel, std::span<Bin> spectrum) {
  const auto real_part = [&](std::size_t hop_age) {
    return input.samples(hop_age, channel).first(input.hop(hop_age).real_samples);
  };
  const float offset = input.offset(channel);
  stft.analyse(real_part(age), real_part(age - 1), offset, spectrum);
  return offset;
}

}  // namespace speechprivacy
