#include "speechprivacy/detect/detector.h"

#include <gtest/gtest.h>

#include "speechprivacy/detect/gate.h"
#include "support/processing.h"

namespace speechprivacy::test {
namespace {

// Of the samples from `from_s` on.
double share_marked(DetectorMethod method, const Signal& input, double from_s,
                    float sensitivity = 0.5F) {
  double marked = 0;
  double all = 0;
  const auto detector = make_detector(method, {kRate, 1}, [&](const HopReport& hop) {
    const double samples =
        hop.position >= samples_in(from_s) ? static_cast<double>(hop.samples) : 0;
    marked += hop.speech ? samples : 0;
    all += samples;
  });
  detector->set_sensitivity(sensitivity);
  run(*detector, input);
  return marked / all;
}

TEST(VarianceDetector, MarksSpeechAtAnyGainAndAfterDigitalSilence) {
  const Signal talk = slice(scene(2, 10).mixture(), 0, samples_in(6));
  EXPECT_GT(share_marked(DetectorMethod::kVariance, 1e-4F * talk, 1.8), 0.95);
  EXPECT_EQ(
      share_marked(DetectorMethod::kVariance, padded(ambience(samples_in(5), 0.01F), kRate, 0), 2),
      0);
}

TEST(VarianceDetector, GetsUsedToLouderNoiseWithinTenSeconds) {
  const Signal noise = joined(ambience(samples_in(12), 0.001F), ambience(samples_in(14), 0.1F));
  EXPECT_GT(share_marked(DetectorMethod::kVariance, noise, 12), 0.5);
  EXPECT_EQ(share_marked(DetectorMethod::kVariance, noise, 22.5), 0);
}

TEST(VarianceDetector, SensitivityLowersTheThreshold) {
  const Signal talk = scene(2, -3).mixture();
  EXPECT_GT(share_marked(DetectorMethod::kVariance, talk, 0, 1),
            share_marked(DetectorMethod::kVariance, talk, 0, 0) + 0.3);
}

TEST(Gate, NeedsLessInAConversation) {
  Gate gate(2, 1);
  const auto after = [&](int frames, float probability) {
    while (frames-- > 0) {
      gate.process(probability, false);
    }
    return gate.speech();
  };
  EXPECT_FALSE(after(10, 0.3F));
  EXPECT_TRUE(after(1, 0.7F));
  EXPECT_FALSE(after(10, 0.3F)) << "nothing was certain yet";
  EXPECT_TRUE(after(1, 1));
  EXPECT_FALSE(after(150, 0));
  EXPECT_TRUE(after(1, 0.3F));
  EXPECT_FALSE(after(100, 0));
  EXPECT_FALSE(after(1, 0.3F));
}

TEST(Detector, OnlyTheNetworkTellsASirenFromSpeech) {
  const Signal alarm =
      ambience(samples_in(6), 0.003F) + padded(siren(samples_in(3), 0.05F), samples_in(3), 0);
  EXPECT_GT(share_marked(DetectorMethod::kVariance, alarm, 3), 0.95);
  EXPECT_LT(share_marked(DetectorMethod::kNeural, alarm, 3), 0.3);
}

}  // namespace
}  // namespace speechprivacy::test
