// tests/python/test_score.py compares these scores with pystoi's.

#include <gtest/gtest.h>

#include <numbers>
#include <stdexcept>

#include "speechprivacy/score/scores.h"
#include "support/signals.h"

namespace speechprivacy::test {
namespace {

TEST(Scores, AreOneForTheSpeechItselfAndZeroForSilence) {
  const Signal speech = utterance(0);
  const Intelligibility same = intelligibility(speech, 3.0F * speech, kRate);
  EXPECT_NEAR(same.stoi, 1, 1e-4);
  EXPECT_NEAR(same.estoi, 1, 1e-4);
  const Intelligibility silent = intelligibility(speech, Signal(speech.size()), kRate);
  EXPECT_EQ(silent.stoi, 0);
  EXPECT_EQ(silent.estoi, 0);
}

TEST(Scores, IntactnessIsTheCosineBetweenSignals) {
  const Signal a = ambience(100000, 1, 1);
  EXPECT_NEAR(background_intactness(a, -2.0F * a), 1, 1e-6);
  EXPECT_NEAR(background_intactness(a, a + ambience(a.size(), 1, 2)), 1 / std::numbers::sqrt2,
              0.02);
  EXPECT_EQ(background_intactness(a, Signal(a.size())), 0);
}

TEST(Scores, RefuseWhatCannotBeScored) {
  const Signal brief = ambience(samples_in(0.3), 0.1F);
  EXPECT_THROW(intelligibility(brief, brief, kRate), std::invalid_argument);
  EXPECT_THROW(intelligibility(Signal(kRate), Signal(kRate), kRate), std::invalid_argument);
  EXPECT_THROW(intelligibility({}, {}, kRate), std::invalid_argument);
  EXPECT_THROW(background_intactness(brief, Signal(1)), std::invalid_argument);
}

}  // namespace
}  // namespace speechprivacy::test
