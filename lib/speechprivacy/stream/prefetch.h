#pragma once

#include <cstddef>
#include <iterator>

namespace speechprivacy {

// When hundreds of streams take turns, each finds its state out of the cache. Asking for all that
// a stage needs at once, and early, lets the waits overlap each other and the arithmetic.

inline void prefetch_bytes(const void* first, std::size_t bytes) {
  constexpr std::size_t kCacheLineBytes = 64;
  constexpr int kIntoSecondLevel = 2;
#pragma GCC unroll 4
  for (std::size_t offset = 0; offset < bytes; offset += kCacheLineBytes) {
    __builtin_prefetch(static_cast<const std::byte*>(first) + offset, 0, kIntoSecondLevel);
  }
  // GCC takes a function that only prefetches for one without effect, and drops calls to it.
  asm volatile("");
}

// Each is a contiguous range, or else an object that is wanted whole.
template <class... Things>
void prefetch(const Things&... things) {
  const auto one = [](const auto& thing) {
    if constexpr (requires { std::size(thing); }) {
      prefetch_bytes(std::data(thing), std::size(thing) * sizeof *std::data(thing));
    } else {
      prefetch_bytes(&thing, sizeof thing);
    }
  };
  (one(things), ...);
}

}  // namespace speechprivacy
