#include "speechprivacy/detect/network.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <cstdint>
#include <fstream>
#include <utility>

#include "speechprivacy/spectral/stft.h"
#include "support/signals.h"

namespace speechprivacy::test {
namespace {

// The input for which tools/training/export.py recorded the training code's output.
Signal reference_input() {
  Signal sound = read_sound(librivox_path(0));
  for (std::size_t i = 0; i < sound.size(); ++i) {
    const auto index = static_cast<double>(i);
    sound[i] += static_cast<float>(0.02 * std::sin(0.3 * index + 4e-6 * index * index));
  }
  return padded(sound, 2048, 2048);
}

// For each frame, the speech probability and then the background's share of each band.
Signal network_output(const Signal& input) {
  Stft stft(kRate);
  Network network;
  Spectrum spectrum(stft.bins());
  Signal output;
  std::span<const float> earlier;
  for (std::size_t first = 0; first + stft.hop_samples() <= input.size();
       first += stft.hop_samples()) {
    const auto later = std::span(input).subspan(first, stft.hop_samples());
    stft.analyse(std::exchange(earlier, later), later, 0, spectrum);
    Bands bands;
    measure_band_power(spectrum, bands);
    output.push_back(network.hear(bands));
    network.estimate_background_share(bands);
    output.insert(output.end(), bands.begin(), bands.begin() + kNetworkBands);
  }
  return output;
}

Signal reference_output() {
  std::ifstream file(TEST_DATA_DIR "/network_reference.bin", std::ios::binary);
  Signal values;
  for (std::uint16_t value = 0; file.read(reinterpret_cast<char*>(&value), sizeof value);) {
    values.push_back(static_cast<float>(value) / 65535);
  }
  return values;
}

class OnEachTarget : public testing::TestWithParam<std::int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

TEST_P(OnEachTarget, NetworkAgreesWithTheTrainingCode) {
  ASSERT_STREQ(simd_target_name(), hwy::TargetName(GetParam()));
  const Signal expected = reference_output();
  const Signal actual = network_output(reference_input());
  ASSERT_EQ(actual.size(), expected.size());
  // The reference has unrounded weights, so these bounds cover rounding them to 8 bits.
  double mean_error = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    ASSERT_NEAR(actual[i], expected[i], 0.08) << "frame " << i / (kNetworkBands + 1);
    mean_error += std::abs(actual[i] - expected[i]) / static_cast<double>(actual.size());
  }
  EXPECT_LT(mean_error, 0.005);
}

INSTANTIATE_TEST_SUITE_P(Simd, OnEachTarget, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST(Network, RunsOnTheBestTargetOfTheMachine) {
  EXPECT_STREQ(simd_target_name(), hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
}

TEST(Network, IgnoresGain) {
  const Signal loud = scene(0, 10).mixture();
  const Signal difference = network_output(loud) + -1.0F * network_output(1e-3F * loud);
  EXPECT_LT(rms_of(difference), 0.002);
}

}  // namespace
}  // namespace speechprivacy::test
