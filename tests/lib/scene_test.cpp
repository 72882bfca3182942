// What must survive: the background, events, and the fact that people talked.

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "speechprivacy/score/scores.h"
#include "speechprivacy/scrub/noise_floor.h"
#include "support/processing.h"

namespace speechprivacy::test {
namespace {

double decibels(double ratio) { return 20 * std::log10(ratio); }

Signal during_speech(const Signal& signal) {
  return slice(signal, samples_in(1.8), signal.size() - samples_in(1.3));
}

TEST(Scene, PassesBitForBitWithoutSpeech) {
  const Signal input =
      ambience(samples_in(4), 0.01F) + padded(siren(samples_in(2), 0.05F), kRate, 0);
  const auto middle = [](const Signal& signal) {
    return slice(signal, samples_in(0.5), samples_in(3.5));
  };
  EXPECT_TRUE(middle(filtered(input)) == middle(input));
  EXPECT_FALSE(middle(filtered(input, {.gate = GateMode::kAlways})) == middle(input));
}

TEST(Scene, FirstAndLastMomentsAreAlwaysProcessed) {
  const Signal input = ambience(samples_in(2), 0.01F);
  const Signal output = filtered(input, {.mode = Mode::kMute});
  EXPECT_EQ(rms_of(slice(output, 0, samples_in(0.25))), 0);
  EXPECT_EQ(rms_of(slice(output, samples_in(1.86), output.size())), 0);
}

TEST(Scene, KeepsASirenUnderSpeech) {
  for (const int rate_hz : {8000, 16000, 44100}) {
    const Scene talk = scene(2, 10, rate_hz);
    const Signal event =
        padded(siren(samples_in(3, rate_hz), 0.06F, rate_hz), samples_in(2, rate_hz), 0);
    const Signal output = filtered(talk.mixture() + event, {}, {rate_hz, 1});
    EXPECT_GT(share_through(event, output), 0.8) << rate_hz;
    EXPECT_LT(share_through(talk.speech, output), 0.3) << rate_hz;
  }
}

TEST(Scene, KeepsALoudToneAboveTheNetworksRange) {
  const Scene talk = scene(2, 10, 48000);
  Signal tone(talk.speech.size());
  for (std::size_t i = 0; i < tone.size(); ++i) {
    tone[i] = static_cast<float>(0.3 * std::sin(1.5 * static_cast<double>(i)));
  }
  EXPECT_GT(share_through(tone, filtered(talk.mixture() + tone, {}, {48000, 1})), 0.9);
}

TEST(Scene, KeepsTheHighPartOfACrashUnderSpeech) {
  constexpr int kWideRate = 48000;
  const Scene talk = scene(2, 10, kWideRate);
  std::mt19937 random(1);
  std::normal_distribution<float> noise(0, 0.08F);
  Signal crash(samples_in(0.5, kWideRate));
  std::ranges::generate(crash,
                        [&, level = 1.0F]() mutable { return (level *= 0.9999F) * noise(random); });
  crash = padded(crash, samples_in(3, kWideRate), 0);
  // Two thirds of it lie above 8 kHz.
  EXPECT_GT(share_through(crash, filtered(talk.mixture() + crash, {}, {kWideRate, 1})), 0.6);
}

TEST(Scene, BackgroundKeepsItsLevelAndMuchOfItsWaveform) {
  const Scene talk = scene(4, 0);
  const Signal background = during_speech(talk.background);
  const Signal output = during_speech(filtered(talk.mixture()));
  EXPECT_NEAR(decibels(rms_of(output) / rms_of(background)), 0, 1.5);
  EXPECT_GT(background_intactness(background, output), 0.5);
}

TEST(Scene, FillDoesNotStayLoudAfterAnEvent) {
  const Scene talk = scene(4, 20);
  const Signal event = padded(siren(samples_in(2), 0.1F), samples_in(2), 0);
  const auto after = [](const Signal& signal) {
    return rms_of(slice(signal, samples_in(5), samples_in(8)));
  };
  EXPECT_LT(decibels(after(filtered(talk.mixture() + event)) / after(filtered(talk.mixture()))),
            1.5);
}

TEST(Scene, HigherSensitivityReplacesMore) {
  const Scene talk = scene(2, 0);
  double previous = 1;
  for (const double sensitivity : {0.0, 0.5, 1.0}) {
    const double kept =
        share_through(talk.background, filtered(talk.mixture(), {.sensitivity = sensitivity}));
    EXPECT_LT(kept, previous - 0.02) << sensitivity;
    previous = kept;
  }
}

TEST(Scene, MuteIsSilentDuringSpeech) {
  EXPECT_EQ(rms_of(during_speech(filtered(scene(0, 10).mixture(), {.mode = Mode::kMute}))), 0);
}

TEST(Scene, MurmurHasItsLevelAndSoundsOnlyDuringSpeech) {
  for (const int rate_hz : {8000, 48000}) {
    const Signal input = scene(4, 50, rate_hz).mixture();
    for (const double level_db : {-45.0, -25.0}) {
      const Signal output =
          filtered(input, {.mode = Mode::kMask, .level_db = level_db}, {rate_hz, 1});
      const auto power_of = [&](const Signal& signal) {
        return std::pow(rms_of(slice(signal, samples_in(2, rate_hz), samples_in(8, rate_hz))), 2);
      };
      const double added = power_of(output) - power_of(filtered(input, {}, {rate_hz, 1}));
      EXPECT_NEAR(decibels(std::sqrt(added)), level_db, 1.5);
      EXPECT_LT(decibels(rms_of(slice(output, 0, rate_hz))), -75);
    }
  }
}

// With the weak low end of a raised voice, or of an intercom.
Signal thinned(const Signal& speech) {
  Signal bright(speech.size());
  std::adjacent_difference(speech.begin(), speech.end(), bright.begin());
  return at_rms(bright, rms_of(speech));
}

Signal shout(float rms) {
  const Signal word = slice(utterance(2), samples_in(1), samples_in(1.5));
  return padded(at_rms(thinned(word), rms), samples_in(1.5), kRate);
}

TEST(Scene, AShoutGoesButStillRaisesTheLevel) {
  const Signal background = ambience(samples_in(3), 0.003F);
  const auto rise_db = [&](const Signal& output) {
    return decibels(rms_of(slice(output, samples_in(1.5), samples_in(2.2))) / rms_of(background));
  };
  const Signal output = filtered(shout(0.3F) + background);
  EXPECT_GT(rise_db(output), 20);
  EXPECT_LT(share_through(shout(0.3F), output), 0.1);
  EXPECT_LT(rms_of(slice(output, samples_in(2.6), samples_in(3))), 0.006);
  EXPECT_LT(rise_db(filtered(shout(kSpeechRms) + background)), 6);
}

TEST(Scene, TalkThatIsLoudThroughoutIsSeldomMarked) {
  const Scene talk = scene(4, 30);
  for (const Signal& speech : {talk.speech, thinned(talk.speech)}) {
    const Signal twice = joined(speech + talk.background, speech + talk.background);
    const Signal output = filtered(8.0F * twice);
    std::size_t marked = 0;
    for (std::size_t first = speech.size(); first < output.size(); first += 800) {
      marked += rms_of(slice(output, first, first + 800)) > 0.05 ? 800 : 0;
    }
    EXPECT_LT(marked, speech.size() / 10);
  }
}

TEST(NoiseFloor, RecoversWithinASecondFromAnyValue) {
  const auto bands_at = [](float value) {
    Bands bands;
    bands.fill(value);
    return bands;
  };
  for (const float before : {1e-17F, 1e-3F, 1e3F, 1e9F}) {
    NoiseFloor floor;
    for (int frame = 0; frame < 203; ++frame) {
      floor.learn(bands_at(before), bands_at(1));
    }
    for (int frame = 0; frame < 62; ++frame) {
      floor.learn(bands_at(1), bands_at(1));
    }
    EXPECT_NEAR(floor.power()[40], 1, 0.5) << before;
  }
}

}  // namespace
}  // namespace speechprivacy::test
