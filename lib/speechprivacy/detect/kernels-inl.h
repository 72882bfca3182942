// Vector arithmetic for the features and the network. Highway includes this file once for each
// instruction set, which is why its guard toggles.
#if defined(SPEECHPRIVACY_KERNELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPEECHPRIVACY_KERNELS_INL_H
#undef SPEECHPRIVACY_KERNELS_INL_H
#else
#define SPEECHPRIVACY_KERNELS_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "speechprivacy/detect/model.h"

HWY_BEFORE_NAMESPACE();
namespace speechprivacy::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, model::kOutputBlock> kFloats;
inline constexpr hn::RebindToSigned<decltype(kFloats)> kSums;
inline constexpr hn::Rebind<model::Activation, decltype(kFloats)> kActivations;
inline constexpr std::size_t kLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<decltype(kFloats)>;
using Sums = hn::Vec<decltype(kSums)>;

HWY_INLINE Floats splat(float value) { return hn::Set(kFloats, value); }

// Saturates.
HWY_INLINE auto to_activations(Floats values) {
  return hn::DemoteTo(kActivations, hn::NearestInt(hn::Mul(values, splat(model::kActivationOne))));
}

// Lambert's continued fraction, within 0.0002 of tanh: a fraction of the cost of an exponential.
HWY_INLINE Floats fast_tanh(Floats value) {
  const Floats x = hn::Clamp(value, splat(-4.9F), splat(4.9F));
  const Floats square = hn::Mul(x, x);
  Floats above = hn::MulAdd(hn::Add(square, splat(378)), square, splat(17325));
  above = hn::MulAdd(above, square, splat(135135));
  Floats below = hn::MulAdd(hn::MulAdd(splat(28), square, splat(3150)), square, splat(62370));
  below = hn::MulAdd(below, square, splat(135135));
  return hn::Div(hn::Mul(above, x), below);
}

HWY_INLINE Floats sigmoid(Floats value) {
  return hn::MulAdd(fast_tanh(hn::Mul(value, splat(0.5F))), splat(0.5F), splat(0.5F));
}

// Every lane multiplies the same two inputs by its own two weights, and adds both products.
#if HWY_TARGET == HWY_SCALAR
using Pairs = std::array<int, 2>;
HWY_INLINE Pairs load_weights(const std::int8_t* weights) { return {weights[0], weights[1]}; }
HWY_INLINE Pairs load_inputs(const model::Activation* inputs) { return {inputs[0], inputs[1]}; }
HWY_INLINE Sums add_products(Pairs inputs, Pairs weights, Sums sums) {
  return hn::Add(sums, hn::Set(kSums, inputs[0] * weights[0] + inputs[1] * weights[1]));
}
#else
inline constexpr hn::Repartition<model::Activation, decltype(kSums)> kPairs;
using Pairs = hn::Vec<decltype(kPairs)>;
HWY_INLINE Pairs load_weights(const std::int8_t* weights) {
  return hn::PromoteTo(kPairs, hn::Load(hn::Rebind<std::int8_t, decltype(kPairs)>(), weights));
}
HWY_INLINE Pairs load_inputs(const model::Activation* inputs) {
  std::int32_t pair = 0;
  std::memcpy(&pair, inputs, sizeof pair);
  return hn::BitCast(kPairs, hn::Set(kSums, pair));
}
HWY_INLINE Sums add_products(Pairs inputs, Pairs weights, Sums sums) {
#if HWY_TARGET == HWY_AVX3_DL
  // One instruction does it all. Highway 1.0 checks the processor for it, but neither uses it nor
  // enables its intrinsic.
  asm("vpdpwssd %2, %1, %0" : "+v"(sums.raw) : "v"(weights.raw), "v"(inputs.raw));
  return sums;
#else
  Sums odd = hn::Zero(kSums);
  const Sums even = hn::ReorderWidenMulAccumulate(kSums, inputs, weights, hn::Zero(kSums), odd);
  return hn::Add(sums, hn::RearrangeToOddPlusEven(even, odd));
#endif
}
#endif

// A run of a layer's inputs: `kLength` activations, `kStride` further on for each position.
// Convolutions, skips and delays all come down to which runs a layer reads.
template <std::size_t kLength, std::size_t kStride = 0>
struct Run {
  static constexpr std::size_t kInputs = kLength;
  const model::Activation* first;
};

// Sums for a few positions and a few vectors of outputs, small enough to stay in registers.
template <std::size_t kInputs, std::size_t kPositions, std::size_t kVectors>
struct Tile {
  Sums sums[kPositions][kVectors];

  // GCC would compile an implicit one without NEON's target options, and fail to inline into it.
  HWY_INLINE Tile() {}

  HWY_INLINE void clear() {
    for (auto& position : sums) {
      for (Sums& sum : position) {
        sum = hn::Zero(kSums);
      }
    }
  }

  // Where the weights of the vector that starts at `output` lie, for the first pair of inputs.
  static constexpr std::size_t weights_of(std::size_t output) {
    const std::size_t in_block = output % model::kOutputBlock;
    return (output - in_block) * kInputs + 2 * in_block;
  }

  // Moves `weights` on to those of the next run.
  template <std::size_t kLength, std::size_t kStride>
  HWY_INLINE void add(Run<kLength, kStride> run, std::size_t position,
                      const std::int8_t*& weights) {
    const model::Activation* inputs = run.first + position * kStride;
#pragma GCC unroll 1
    for (std::size_t i = 0; i < kLength; i += 2, weights += 2 * model::kOutputBlock) {
      Pairs loaded[kVectors];
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kVectors; ++v) {
        loaded[v] = load_weights(weights + weights_of(v * kLanes));
      }
#pragma GCC unroll 8
      for (std::size_t p = 0; p < kPositions; ++p) {
        const Pairs pair = load_inputs(inputs + p * kStride + i);
#pragma GCC unroll 8
        for (std::size_t v = 0; v < kVectors; ++v) {
          sums[p][v] = add_products(pair, loaded[v], sums[p][v]);
        }
      }
    }
  }
};

inline constexpr std::size_t kTileSums = 8;

// Several positions share each load of weights. A single one needs many sums, to hide their
// latency.
constexpr std::size_t vectors_per_tile(std::size_t positions, std::size_t outputs) {
  for (const std::size_t width : {128, 96, 32, 16, 8}) {
    if (outputs % width == 0 && width / kLanes <= (positions > 1 ? 2 : kTileSums)) {
      return width / kLanes;
    }
  }
  return 1;
}

// Applies `layer` at each position, and calls `store(values, index)` for each vector of outputs.
template <std::size_t kPositions, std::size_t kInputs, std::size_t kOutputs, class Store,
          class... Runs>
HWY_NOINLINE void apply(const model::Layer<kInputs, kOutputs>& layer, Store store, Runs... runs) {
  static_assert((Runs::kInputs + ...) == kInputs);
  constexpr std::size_t kVectors = vectors_per_tile(kPositions, kOutputs);
  constexpr std::size_t kTilePositions = std::min(kPositions, kTileSums / kVectors);
  using LayerTile = Tile<kInputs, kTilePositions, kVectors>;

  for (std::size_t position = 0; position < kPositions; position += kTilePositions) {
    for (std::size_t output = 0; output < kOutputs; output += kVectors * kLanes) {
      LayerTile tile;
      tile.clear();
      const std::int8_t* weights = &layer.weights[LayerTile::weights_of(output)];
      (tile.add(runs, position, weights), ...);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kVectors; ++v) {
        const std::size_t first = output + v * kLanes;
        const Floats scale = hn::Load(kFloats, &layer.scale[first]);
        const Floats bias = hn::Load(kFloats, &layer.bias[first]);
#pragma GCC unroll 8
        for (std::size_t p = 0; p < kTilePositions; ++p) {
          store(hn::MulAdd(hn::ConvertTo(kFloats, tile.sums[p][v]), scale, bias),
                (position + p) * kOutputs + first);
        }
      }
    }
  }
}

struct StoreLinear {
  model::Activation* to;
  HWY_INLINE void operator()(Floats values, std::size_t index) const {
    hn::StoreU(to_activations(values), kActivations, to + index);
  }
};

struct StoreRectified {
  model::Activation* to;
  HWY_INLINE void operator()(Floats values, std::size_t index) const {
    StoreLinear{to}(hn::Max(values, splat(0)), index);
  }
};

struct StoreSigmoid {
  float* to;
  HWY_INLINE void operator()(Floats values, std::size_t index) const {
    hn::StoreU(sigmoid(values), kFloats, to + index);
  }
};

struct StoreFloat {
  float* to;
  HWY_INLINE void operator()(Floats values, std::size_t index) const {
    hn::StoreU(values, kFloats, to + index);
  }
};

}  // namespace speechprivacy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
