#pragma once

#include <cstdint>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace speechprivacy {

// Flushes denormal results to zero for one scope. The thread is the host's, so its mode is put
// back afterwards.
class ScopedFlushToZero {
 public:
  ScopedFlushToZero() : saved_(mode()) { set_mode(saved_ | kFlushToZero); }
  ~ScopedFlushToZero() { set_mode(saved_); }
  ScopedFlushToZero(const ScopedFlushToZero&) = delete;
  ScopedFlushToZero& operator=(const ScopedFlushToZero&) = delete;

 private:
#if defined(__SSE__)
  using Mode = unsigned;
  static constexpr Mode kFlushToZero = _MM_FLUSH_ZERO_ON;
  static Mode mode() { return _mm_getcsr(); }
  static void set_mode(Mode mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
  using Mode = std::uint64_t;
  static constexpr Mode kFlushToZero = Mode{1} << 24;
  static Mode mode() {
    Mode mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void set_mode(Mode mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
  using Mode = unsigned;
  static constexpr Mode kFlushToZero = 0;
  static Mode mode() { return 0; }
  static void set_mode(Mode) {}
#endif

  Mode saved_;
};

}  // namespace speechprivacy
