// Prints the instruction set, the multiply-adds a second that the network reaches on it, and the
// most that the core can do with the same instruction.

#include <algorithm>
#include <ctime>
#include <iostream>

#include "speechprivacy/detect/network.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network_peak.cpp"
#include <hwy/foreach_target.h>

// Everything below is compiled once for each instruction set.
#include "speechprivacy/detect/kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace speechprivacy::HWY_NAMESPACE {
namespace {

// Or it would multiply once, before the loop.
template <class Vector>
HWY_INLINE void hide_from_compiler([[maybe_unused]] Vector& vector) {
#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && HWY_ARCH_X86
  asm volatile("" : "+v"(vector.raw));
#elif HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
  asm volatile("" : "+w"(vector.raw));
#endif
}

// Only registers take part. Returns how many multiply-adds it did.
double multiply_and_add() {
  constexpr int kRounds = 1'000'000;
  const model::Features inputs;
  Pairs pair = load_inputs(inputs.at(0));
  const Pairs weights = load_weights(model::weights().down1.weights.data());
  const auto run = [&](auto... sums) HWY_ATTR {
    for (int round = 0; round < kRounds; ++round) {
      ((hide_from_compiler(pair), sums = add_products(pair, weights, sums)), ...);
    }
    (hide_from_compiler(sums), ...);
    return 2.0 * kLanes * sizeof...(sums) * kRounds;
  };
  // Enough of them that none waits for its last result.
  const Sums zero = hn::Zero(kSums);
  return run(zero, zero, zero, zero, zero, zero, zero, zero);
}

}  // namespace
}  // namespace speechprivacy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace speechprivacy {

HWY_EXPORT(multiply_and_add);

namespace {

double run_network() {
  constexpr int kFrames = 1000;
  const model::Weights& weights = model::weights();
  const std::size_t per_frame = 64 * weights.down1.weights.size() +
                                32 * weights.down2.weights.size() +
                                16 * weights.down3.weights.size() + weights.squeeze.weights.size() +
                                weights.memory.weights.size() + weights.presence.weights.size() +
                                weights.expand.weights.size() + 16 * weights.up3.weights.size() +
                                32 * weights.up2.weights.size() + 8 * weights.share.weights.size();
  Network network;
  Bands power;
  Bands share;
  power.fill(1);
  for (int frame = 0; frame < kFrames; ++frame) {
    network.hear(power);
    network.estimate_background_share(share);
  }
  return static_cast<double>(per_frame) * kFrames;
}

double run_registers() { return HWY_DYNAMIC_DISPATCH(multiply_and_add)(); }

double best_rate_of(double (*work)()) {
  double best = 0;
  for (int turn = 0; turn < 20; ++turn) {
    const std::clock_t began = std::clock();
    const double done = work();
    best = std::max(best, done * CLOCKS_PER_SEC / static_cast<double>(std::clock() - began));
  }
  return best;
}

}  // namespace
}  // namespace speechprivacy

int main() {
  using namespace speechprivacy;
  std::cout << simd_target_name() << ' ' << best_rate_of(run_network) << ' '
            << best_rate_of(run_registers) << '\n';
}
#endif
