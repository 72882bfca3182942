// A program of its own, since it replaces the C allocator's entry points to count their use.

#include <gtest/gtest.h>
#include <malloc.h>

#include "speechprivacy/stream/pcm_stream.h"
#include "support/processing.h"

namespace {
std::size_t allocations = 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
void* memalign(std::size_t alignment, std::size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

namespace speechprivacy::test {
namespace {

std::size_t heap_bytes() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

TEST(Memory, ProcessingAllocatesNothing) {
  const Signal input = utterance(0);
  Signal output(input.size());
  for (const int rate_hz :
       {8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 64000, 88200, 96000}) {
    const std::size_t at_start = allocations;
    PrivacyFilter filter({rate_hz, 2}, {.mode = Mode::kMask, .gate = GateMode::kAlways});
    const std::size_t when_made = allocations;
    filter.process(input, output);
    filter.set_settings({.gate = GateMode::kAlways, .sensitivity = 1});
    filter.drain(output);
    EXPECT_EQ(allocations, when_made) << rate_hz;
    EXPECT_GT(when_made, at_start) << "the counter is not in use";
  }
}

TEST(Memory, AMonoStreamTakesUnderOneMegabyte) {
  // The FFT library's own tables are made once, for all streams.
  const PrivacyFilter first({kMaxRateHz, 1});
  const std::size_t before = heap_bytes();
  PrivacyFilter filter({kMaxRateHz, 1});
  const PcmStream stream(filter, Encoding::kS32);
  EXPECT_GT(heap_bytes() - before, 50'000);
  EXPECT_LT(heap_bytes() - before, 1'000'000);
}

}  // namespace
}  // namespace speechprivacy::test
