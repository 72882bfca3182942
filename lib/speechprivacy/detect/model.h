#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "speechprivacy/spectral/bands.h"

// The network's dimensions and weights. tools/training/network.py defines them, and
// tools/training/export.py writes the weights in exactly the layout of `Weights`.
namespace speechprivacy::model {

// The outputs describe the frame this many frames before the newest input.
inline constexpr std::size_t kLookAhead = 10;
inline constexpr std::size_t kFeatures = 3;
inline constexpr std::size_t kSummary = 96;
inline constexpr std::size_t kMemory = 128;

// Activations are fixed-point numbers in which this value stands for 1.
using Activation = std::int16_t;
inline constexpr float kActivationOne = 512;

inline constexpr std::size_t kOutputBlock = 16;

// output = scale * (weights . input) + bias, with a scale and a bias for each output.
template <std::size_t kInputs, std::size_t kOutputs>
struct alignas(64) Layer {
  static_assert(kInputs % 2 == 0 && kOutputs % kOutputBlock == 0);
  static_assert(kInputs * 127 * 32768 < (std::size_t{1} << 31), "sums must fit 32 bits");

  std::array<float, kOutputs> scale;
  std::array<float, kOutputs> bias;
  // Ordered by block of outputs, pair of inputs, output in the block, and input in the pair.
  std::array<std::int8_t, kInputs * kOutputs> weights;
};

struct Weights {
  Layer<48, 16> down1;
  Layer<96, 16> down2;
  Layer<96, 32> down3;
  Layer<512, kSummary> squeeze;
  Layer<kSummary + kMemory, 4 * kMemory> memory;
  // Only the first output is used.
  Layer<kMemory, 16> presence;
  Layer<2 * kMemory, 256> expand;
  Layer<144, 32> up3;
  Layer<96, 32> up2;
  // Eight positions side by side, since one has only two outputs.
  Layer<256, 16> share;
};

// Part of the library's image, so every stream shares one copy.
const Weights& weights();

// The SHA-256 of the weights file, in hexadecimal.
const char* weights_id();

// Channels by position along frequency, with zeros at both ends for convolutions to read.
template <std::size_t kPositions, std::size_t kChannels>
struct Plane {
  static constexpr std::size_t kMargin = 32;

  const Activation* at(std::ptrdiff_t position) const {
    return values.data() + kMargin + position * static_cast<std::ptrdiff_t>(kChannels);
  }
  Activation* data() { return values.data() + kMargin; }

  alignas(64) std::array<Activation, kPositions * kChannels + 2 * kMargin> values{};
};

using Features = Plane<kNetworkBands, kFeatures>;

}  // namespace speechprivacy::model
