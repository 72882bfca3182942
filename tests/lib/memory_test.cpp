// A program of its own, since it replaces the C allocator's entry points to count their use.

#include <gtest/gtest.h>
#include <malloc.h>

#include "speechprivacy/anonymise/anonymiser.h"
#include "speechprivacy/detect/detector.h"
#include "speechprivacy/mask/masker.h"
#include "speechprivacy/separate/separator.h"
#include "speechprivacy/stream/pcm_stream.h"
#include "support/processing.h"

namespace {
std::size_t allocations = 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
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
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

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
    filter.set_settings({.mode = Mode::kAnonymise, .gate = GateMode::kAlways, .sensitivity = 1});
    filter.drain(output);
    EXPECT_EQ(allocations, when_made) << rate_hz;
    EXPECT_GT(when_made, at_start) << "the counter is not in use";
  }
}

TEST(Memory, NorDoTheOtherProcessors) {
  const Signal input = utterance(0);
  Signal output(input.size());
  Signal speech(input.size());
  for (const AudioFormat format : {AudioFormat{8000, 1}, {11025, 2}, {16000, 1}, {44100, 2}}) {
    std::vector<std::unique_ptr<Processor>> processors;
    for (int method = 0; method <= (format.channels > 1 ? 6 : 1); ++method) {
      processors.push_back(make_separator(format,
                                          {.method = static_cast<SeparatorMethod>(method),
                                           .scrub = method % 2 == 0,
                                           .mic_spacing_m = 0.1},
                                          0, {{}, [](std::uint64_t, const Direction&) {}, {}, {}}));
    }
    processors.push_back(make_detector(DetectorMethod::kVariance, format, [](const HopReport&) {}));
    for (const auto method : {MaskMethod::kMurmur, MaskMethod::kScramble, MaskMethod::kPhaseless}) {
      processors.push_back(make_masker(format, {method, 160, 400}, 0));
    }
    for (const auto method : {VoiceMethod::kResynth, VoiceMethod::kChorus, VoiceMethod::kMcAdams}) {
      processors.push_back(std::make_unique<Anonymiser>(format, method));
    }
    for (std::size_t i = 0; i < processors.size(); ++i) {
      const std::size_t before = allocations;
      processors[i]->process(input, output, speech);
      processors[i]->drain(output, speech);
      EXPECT_EQ(allocations, before) << i << " at " << format.rate_hz;
    }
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
