// Sample counts, delay and encodings.

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <random>
#include <stdexcept>

#include "speechprivacy/scrub/random.h"
#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/pcm_stream.h"
#include "support/processing.h"

namespace speechprivacy::test {
namespace {

// Returns its input, scaled, three hops of 16 samples later.
class DelayedGain : public HopProcessor {
 public:
  DelayedGain(int channels, float gain)
      : HopProcessor({kRate, channels}, 16, 4), gain_(gain), line_(48UL * channels) {}

 private:
  void process_hop(const Hop& hop) override {
    const std::span<const float> input = hop.input.samples;
    line_.insert(line_.end(), input.begin(), input.end());
    std::ranges::copy(gain_ * slice(line_, 0, input.size()), hop.output.begin());
    line_ = slice(line_, input.size(), line_.size());
  }

  float gain_;
  Signal line_;
};

template <class Int>
std::vector<Int> through_pcm(const std::vector<Int>& input, float gain) {
  DelayedGain processor(2, gain);
  PcmStream stream(processor, sizeof(Int) == 2 ? Encoding::kS16 : Encoding::kS32);
  std::vector<Int> output(input.size());
  const std::size_t written =
      stream.process(std::as_bytes(std::span(input)), std::as_writable_bytes(std::span(output)));
  stream.drain(std::as_writable_bytes(std::span(output).subspan(2 * written)));
  return output;
}

TEST(HopProcessor, ReturnsEverySampleInPlaceAcrossRandomBlocksAndDrains) {
  std::mt19937 random(1);
  DelayedGain processor(3, 1);
  for (unsigned turn = 0; turn < 500; ++turn) {
    const Signal input = ambience(3 * (1 + random() % 200), 0.1F, turn);
    ASSERT_EQ(run_in_blocks(processor, input, [&] { return random() % 40; }), input);
  }
}

TEST(HopProcessor, RefusesPartialSamplesAndShortOutput) {
  DelayedGain processor(2, 1);
  Signal room(4);
  EXPECT_THROW(processor.process(Signal(3), room), std::invalid_argument);
  EXPECT_THROW(processor.process(Signal(6), room), std::invalid_argument);
}

TEST(PcmStream, KeepsEveryBitOfUntouchedValues) {
  std::mt19937 random(2);
  std::vector<std::int32_t> wide(10000);
  std::ranges::generate(wide, random);
  EXPECT_EQ(through_pcm(wide, 1), wide);
  const std::vector<std::int16_t> narrow(wide.begin(), wide.end());
  EXPECT_EQ(through_pcm(narrow, 1), narrow);
}

TEST(PcmStream, SaturatesRatherThanWraps) {
  EXPECT_EQ(through_pcm<std::int16_t>({20000, -20000, 100, -100}, 4),
            (std::vector<std::int16_t>{32767, -32768, 400, -400}));
  EXPECT_EQ(through_pcm<std::int32_t>({1 << 30, -(1 << 30)}, 4),
            (std::vector<std::int32_t>{INT32_MAX - 127, INT32_MIN}));
}

TEST(Hop, StaysNear16MsAndKeepsTheLatencyWithin200MsAtEveryRate) {
  for (int rate_hz = kMinRateHz; rate_hz <= kMaxRateHz; ++rate_hz) {
    const double hop_ms = 1000.0 * static_cast<double>(hop_samples_at(rate_hz)) / rate_hz;
    ASSERT_GT(hop_ms, 14.9) << rate_hz;
    ASSERT_LE(hop_ms * PrivacyFilter::kNominalLatencyMs / kNominalHopMs, 200) << rate_hz;
  }
}

TEST(PrivacyFilter, OutputDoesNotDependOnBlockSizes) {
  const Signal input = interleaved({scene(0, 5).mixture(), scene(0, 15).mixture()});
  const PrivacySettings settings{.mode = Mode::kMask};
  const Signal expected = filtered(input, settings, {kRate, 2});
  std::mt19937 random(3);
  for (const std::size_t largest : {2, 700, 1000000}) {
    PrivacyFilter filter({kRate, 2}, settings, 1);
    EXPECT_TRUE(run_in_blocks(filter, input, [&] { return random() % largest; }) == expected)
        << largest;
  }
}

TEST(PrivacyFilter, RefusesFormatsAndSettingsOutOfRange) {
  for (const AudioFormat format : {AudioFormat{7999, 1}, {96001, 1}, {kRate, 0}, {kRate, 9}}) {
    EXPECT_THROW(PrivacyFilter{format}, std::invalid_argument);
  }
  EXPECT_THROW(PrivacyFilter({kRate, 1}, {.sensitivity = 1.5}), std::invalid_argument);
  EXPECT_THROW(PrivacyFilter({kRate, 1}, {.level_db = NAN}), std::invalid_argument);
}

TEST(Fft, AgreesWithTheDefinitionAndInverts) {
  for (const std::size_t size : {64, 70, 256, 512, 1400, 4096}) {
    const Signal input = ambience(size, 1, size);
    Fft fft(size);
    std::ranges::copy(input, fft.samples().begin());
    fft.forward();
    for (const std::size_t bin : {0UL, 1UL, 17UL, size / 4, size / 2 - 1, size / 2}) {
      std::complex<double> expected;
      for (std::size_t i = 0; i < size; ++i) {
        const double turns = static_cast<double>(bin * i) / static_cast<double>(size);
        expected += double{input[i]} * std::polar(1.0, -2 * std::numbers::pi * turns);
      }
      EXPECT_LT(std::abs(Bin(expected) - fft.bins()[bin]), 1e-3) << size << " " << bin;
    }
    fft.bins().front().imag(1e3F);
    fft.bins().back().imag(1e3F);
    fft.inverse();
    const Signal back(fft.samples().begin(), fft.samples().end());
    EXPECT_LT(rms_of(input + -1 / static_cast<float>(size) * back), 1e-5) << size;
  }
  for (const std::size_t size : {62, 511, 4098}) {
    EXPECT_THROW(Fft{size}, std::invalid_argument);
  }
}

TEST(Random, NoiseIsGaussianAtTheGivenMagnitude) {
  Random random(1);
  Spectrum noise(100001);
  random.add_noise(Signal(noise.size(), 2), noise);
  double mean = 0;
  double fourth_moment = 0;
  for (const float part : parts_of(noise)) {
    mean += part / 2e5;
    fourth_moment += std::pow(part, 4) / 2e5;
  }
  EXPECT_NEAR(mean, 0, 0.01);
  EXPECT_NEAR(rms_of(parts_of(noise)), std::numbers::sqrt2, 0.01);
  EXPECT_NEAR(fourth_moment / 4, 3, 0.15);
}

}  // namespace
}  // namespace speechprivacy::test
