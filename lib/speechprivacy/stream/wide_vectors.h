#pragma once

#include <cstddef>
#include <type_traits>

namespace speechprivacy {

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_with_avx2(Work& work) {
  work();
}
#endif

// Runs plain loops on the widest vectors that pay off. Only what the compiler can inline into
// `work` gains. Arm's baseline needs no second version.
template <class Work>
void with_wide_vectors(Work work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    run_with_avx2(work);
    return;
  }
#endif
  work();
}

// The same for `work(channels)`. Loops over interleaved samples vectorise only if they know the
// stride, so mono and stereo get it as a constant.
template <class Work>
void with_constant_channels(std::size_t channels, Work work) {
  with_wide_vectors([&] {
    if (channels == 1) {
      work(std::integral_constant<std::size_t, 1>{});
    } else if (channels == 2) {
      work(std::integral_constant<std::size_t, 2>{});
    } else {
      work(channels);
    }
  });
}

}  // namespace speechprivacy
