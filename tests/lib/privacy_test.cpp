// Measured behaviour of the whole path on real speech.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "speechprivacy/score/resample.h"
#include "speechprivacy/score/scores.h"
#include "support/processing.h"

namespace speechprivacy::test {
namespace {

TEST(Privacy, UnprocessedSpeechFailsTheMeasures) {
  const Scene talk = scene(0, 5);
  EXPECT_GT(leak(talk.speech, talk.mixture()), 0.4);
  EXPECT_NEAR(share_through(talk.speech, talk.mixture()), 1, 0.05);
}

TEST(Privacy, HidesEachTalkerAtEachSnr) {
  for (int index = 0; index < kUtterances; ++index) {
    for (const double snr_db : {5, 10, 40}) {
      SCOPED_TRACE(testing::Message() << "utterance " << index << " at " << snr_db << " dB");
      const Scene talk = scene(index, snr_db);
      expect_hidden(talk.speech, filtered(talk.mixture()));
    }
  }
}

// Single half seconds can come through here, under the noise: see docs/evaluation.md.
TEST(Privacy, KeepsTheMeanLeakLowInLoudNoise) {
  for (const double snr_db : {-5, 0}) {
    double mean = 0;
    for (int index = 0; index < kUtterances; ++index) {
      const Scene talk = scene(index, snr_db);
      mean += leak(talk.speech, filtered(talk.mixture())) / kUtterances;
    }
    EXPECT_LE(mean, 0.10) << snr_db;
  }
}

TEST(Privacy, HidesSpeechAtEachRate) {
  for (const int rate_hz : {8000, 11025, 22050, 32000, 44100, 48000, 96000}) {
    SCOPED_TRACE(rate_hz);
    const Scene talk = scene(2, 10, rate_hz);
    expect_hidden(talk.speech, filtered(talk.mixture(), {}, {rate_hz, 1}), rate_hz);
  }
}

TEST(Privacy, HidesSpeechInEachModeAndAtEachSensitivity) {
  const Scene talk = scene(2, 20);
  for (const Mode mode : {Mode::kRemove, Mode::kMask, Mode::kMute}) {
    for (const double sensitivity : {0.0, 1.0}) {
      SCOPED_TRACE(testing::Message() << "mode " << static_cast<int>(mode) << ", " << sensitivity);
      expect_hidden(talk.speech,
                    filtered(talk.mixture(), {.mode = mode, .sensitivity = sensitivity}));
    }
  }
}

TEST(Privacy, HidesAStreamThatStartsAndEndsMidWord) {
  const Signal speech = slice(utterance(4), samples_in(1.1), samples_in(5.3));
  const Signal output = filtered(speech + ambience(speech.size(), 0.003F));
  expect_hidden(speech, output);
  const std::size_t edge = samples_in(0.1);
  for (const std::size_t first : {std::size_t{0}, speech.size() - edge}) {
    EXPECT_LT(share_through(slice(speech, first, first + edge), slice(output, first, first + edge)),
              0.3);
  }
}

TEST(Privacy, HidesSpeechAfterDigitalSilence) {
  Scene talk = scene(2, 10);
  std::fill_n(talk.background.begin(), samples_in(1.5), 0.0F);
  expect_hidden(talk.speech, filtered(talk.mixture()));
}

TEST(Privacy, HidesSpeechThatIsClippedOrRidesOnAnOffset) {
  const Scene talk = scene(2, 20);
  Signal clipped = 100.0F * talk.mixture();
  std::ranges::transform(clipped, clipped.begin(),
                         [](float x) { return std::clamp(x, -1.0F, 1.0F); });
  EXPECT_LE(leak(talk.speech, filtered(clipped)), 0.10);
  const Signal offset(talk.speech.size(), 0.4F);
  expect_hidden(talk.speech, filtered(talk.mixture() + offset) + -1.0F * offset);
}

TEST(Privacy, HidesSpeechHoweverOftenTheStreamIsDrained) {
  const Scene talk = scene(2, 20);
  const Signal input = talk.mixture();
  for (const double seconds : {0.02, 0.14, 0.3, 1.0}) {
    SCOPED_TRACE(seconds);
    PrivacyFilter filter({kRate, 1}, {}, 1);
    Signal output;
    for (std::size_t first = 0; first < input.size(); first += samples_in(seconds)) {
      const std::size_t end = std::min(input.size(), first + samples_in(seconds));
      output = joined(std::move(output), run(filter, slice(input, first, end)));
    }
    expect_hidden(talk.speech, output);
  }
}

TEST(Privacy, FaultySamplesLeakNothingAndLeaveNoLastingHarm) {
  const Scene talk = scene(2, 10);
  using Limits = std::numeric_limits<float>;
  for (const float fault : {Limits::quiet_NaN(), Limits::infinity(), -Limits::max(), 60.0F, 1.0F,
                            Limits::denorm_min()}) {
    SCOPED_TRACE(fault);
    Signal damaged = talk.mixture();
    std::mt19937 random(4);
    for (int i = 0; i < 20; ++i) {
      damaged[random() % damaged.size()] = fault;
    }
    damaged = joined(damaged, Signal(samples_in(0.5), fault));
    const Signal output = filtered(joined(damaged, talk.mixture()));

    ASSERT_TRUE(std::ranges::all_of(output, [](float x) { return std::isfinite(x); }));
    EXPECT_LE(leak(talk.speech, slice(output, 0, talk.speech.size())), 0.10);
    const Signal after = slice(output, damaged.size(), output.size());
    expect_hidden(talk.speech, after);
    const auto intactness = [&](const Signal& heard) {
      return background_intactness(slice(talk.background, kRate, heard.size()),
                                   slice(heard, kRate, heard.size()));
    };
    EXPECT_GT(intactness(after), intactness(filtered(talk.mixture())) - 0.1);
  }
}

TEST(Privacy, HidesQuietSpeechRightAfterGarbageOrLoudNoise) {
  std::mt19937 random(5);
  Signal garbage(samples_in(3));
  std::ranges::generate(garbage,
                        [&] { return std::bit_cast<float>(static_cast<std::uint32_t>(random())); });
  const Signal speech = 0.1F * utterance(2);
  for (const Signal& before : {garbage, ambience(garbage.size(), 0.3F)}) {
    const Signal output = filtered(joined(before, speech));
    expect_hidden(speech, slice(output, before.size(), output.size()));
  }
}

TEST(Privacy, HidesSpeechAtAnyGain) {
  const Scene talk = scene(2, 20);
  for (const float gain : {1e-12F, 1e-9F, 1e-7F, 1e-5F, 200.0F, 32768.0F}) {
    SCOPED_TRACE(gain);
    expect_hidden(talk.speech, 1 / gain * filtered(gain * talk.mixture()));
  }
}

Signal repeated(const Signal& signal) { return interleaved({signal, signal, signal}); }

// Three samples in a row lie nearly on a line, except through what is above 8 kHz.
Signal copy_in(const Signal& wide) {
  return channel_of(wide, 0, 3) + -2.0F * channel_of(wide, 1, 3) + channel_of(wide, 2, 3);
}

TEST(Privacy, HidesTheCopiesThatCrudeUpsamplingMakes) {
  const Scene talk = scene(2, 20);
  Signal knocks = at_rms(talk.background, kSpeechRms);
  for (std::size_t i = 0; i < knocks.size(); ++i) {
    knocks[i] *= i % samples_in(0.5) < samples_in(0.15) ? 1.0F : 0.05F;
  }
  // The last has no copies of its own, as when only the talker's route is crude.
  for (const Signal& background :
       {repeated(talk.background), repeated(knocks), scene(2, 20, 3 * kRate).background}) {
    const Signal input = repeated(talk.speech) + background;
    const Signal held = filtered(slice(input, 0, 3 * talk.speech.size()), {}, {3 * kRate, 1});
    EXPECT_LE(leak(talk.speech, copy_in(held)), 0.10);
  }
}

TEST(Privacy, SteadyNoiseIsNoEventThatLetsTheCopiesPass) {
  const Signal speech = repeated(scene(2, 20).speech);
  Signal hiss = ambience(speech.size() / 3, 1);
  for (int pass = 0; pass < 3; ++pass) {
    std::adjacent_difference(hiss.begin(), hiss.end(), hiss.begin());
  }
  hiss = at_rms(resample_for_scoring(hiss, kRate, 3 * kRate), kSpeechRms);
  // Shifted, so that each three samples straddle a step.
  const auto steps_in = [](const Signal& wide) { return copy_in(slice(wide, 1, wide.size() - 2)); };
  const Signal output = filtered(speech + hiss, {}, {3 * kRate, 1});
  EXPECT_LT(share_through(steps_in(speech), steps_in(output)), 0.1);
}

TEST(Privacy, NoiseIsFreshUnlessSeeded) {
  const Signal input = scene(0, 10).mixture();
  const auto with_seed = [&](std::uint64_t seed) {
    PrivacyFilter filter({kRate, 1}, {}, seed);
    return run(filter, input);
  };
  EXPECT_TRUE(with_seed(7) == with_seed(7));
  EXPECT_FALSE(with_seed(7) == with_seed(8));
  EXPECT_FALSE(with_seed(0) == with_seed(0));
}

}  // namespace
}  // namespace speechprivacy::test
