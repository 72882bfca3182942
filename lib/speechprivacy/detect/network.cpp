#include "speechprivacy/detect/network.h"

#include "speechprivacy/stream/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "speechprivacy/detect/network.cpp"
#include <hwy/foreach_target.h>

// Everything below is compiled once for each instruction set.
#include "speechprivacy/detect/kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace speechprivacy::HWY_NAMESPACE {
namespace {

using model::kLookAhead;
using model::kMemory;
using model::kSummary;

// One step of the LSTM, whose gates are in PyTorch's order.
void remember(const model::Activation* summary, Network::Activations& state) {
  std::array<float, 4 * kMemory> gates;
  apply<1>(model::weights().memory, StoreFloat{gates.data()}, Run<kSummary>{summary},
           Run<kMemory>{state.memory[0].data()});
  const StoreLinear store{state.memory.advance().data()};
  for (std::size_t i = 0; i < kMemory; i += kLanes) {
    const Floats admit = sigmoid(hn::LoadU(kFloats, &gates[i]));
    const Floats retain = sigmoid(hn::LoadU(kFloats, &gates[kMemory + i]));
    const Floats candidate = fast_tanh(hn::LoadU(kFloats, &gates[2 * kMemory + i]));
    const Floats reveal = sigmoid(hn::LoadU(kFloats, &gates[3 * kMemory + i]));
    const Floats cell =
        hn::MulAdd(retain, hn::LoadU(kFloats, &state.cells[i]), hn::Mul(admit, candidate));
    hn::StoreU(cell, kFloats, &state.cells[i]);
    store(hn::Mul(reveal, fast_tanh(cell)), i);
  }
}

float encode(Network::Activations& state) {
  const model::Weights& weights = model::weights();
  // Five bands of three features, and a sixteenth value whose weight is zero.
  using FeatureRun = Run<16, 2 * model::kFeatures>;
  using EncoderRun = Run<48, 32>;
  prefetch(state.fine[1], state.middle.oldest());
  apply<64>(weights.down1, StoreRectified{state.fine.advance().data()},
            FeatureRun{state.features[2].at(-2)}, FeatureRun{state.features[1].at(-2)},
            FeatureRun{state.features[0].at(-2)});
  prefetch(state.middle[2], state.coarse.oldest());
  apply<32>(weights.down2, StoreRectified{state.middle.advance().data()},
            EncoderRun{state.fine[2].at(-1)}, EncoderRun{state.fine[0].at(-1)});
  prefetch(state.memory[0], state.memory.oldest(), state.cells);
  apply<16>(weights.down3, StoreRectified{state.coarse.advance().data()},
            EncoderRun{state.middle[3].at(-1)}, EncoderRun{state.middle[0].at(-1)});

  std::array<model::Activation, kSummary> summary;
  apply<1>(weights.squeeze, StoreLinear{summary.data()}, Run<512>{state.coarse[0].at(0)});
  remember(summary.data(), state);

  std::array<float, model::kOutputBlock> presence;
  apply<1>(weights.presence, StoreSigmoid{presence.data()}, Run<kMemory>{state.memory[0].data()});
  return presence[0];
}

// Each step up splits a position's 32 channels between the two finer positions that it covers.
void decode(const Network::Activations& state, Bands& share) {
  const model::Weights& weights = model::weights();
  model::Plane<16, 16> coarse;
  model::Plane<32, 16> middle;
  model::Plane<64, 16> fine;
  prefetch(state.memory[kLookAhead - 3], state.coarse[kLookAhead - 4]);
  apply<1>(weights.expand, StoreRectified{coarse.data()}, Run<kMemory>{state.memory[0].data()},
           Run<kMemory>{state.memory[kLookAhead - 3].data()});
  prefetch(state.middle[kLookAhead - 2]);
  apply<16>(weights.up3, StoreRectified{middle.data()}, Run<48, 16>{coarse.at(-1)},
            Run<96, 32>{state.coarse[kLookAhead - 4].at(-1)});
  prefetch(state.fine[kLookAhead - 1]);
  apply<32>(weights.up2, StoreRectified{fine.data()}, Run<48, 16>{middle.at(-1)},
            Run<48, 16>{state.middle[kLookAhead - 2].at(-1)});
  apply<8>(weights.share, StoreSigmoid{share.data()}, Run<128, 128>{fine.at(0)},
           Run<128, 128>{state.fine[kLookAhead - 1].at(0)});
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace speechprivacy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace speechprivacy {

HWY_EXPORT(encode);
HWY_EXPORT(decode);
HWY_EXPORT(target_name);

void Network::prefetch() const {
  speechprivacy::prefetch(tracker_, activations_.features, activations_.fine.oldest());
}

float Network::hear(const Bands& power) {
  tracker_.process(power, activations_.features.advance());
  return HWY_DYNAMIC_DISPATCH(encode)(activations_);
}

void Network::estimate_background_share(Bands& share) const {
  HWY_DYNAMIC_DISPATCH(decode)(activations_, share);
}

const char* simd_target_name() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace speechprivacy
#endif
