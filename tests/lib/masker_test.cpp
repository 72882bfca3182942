#include "speechprivacy/mask/masker.h"

#include <gtest/gtest.h>

#include <cmath>

#include "speechprivacy/spectral/fft.h"
#include "support/processing.h"

namespace speechprivacy::test {
namespace {

Signal masked(const Signal& input, const MaskSettings& settings) {
  return run(*make_masker({kRate, 1}, settings, 1), input);
}

TEST(Masker, TheMurmurIsTheSameWhateverIsSaid) {
  const Signal first = slice(utterance(0), 0, samples_in(2.5));
  const Signal murmur = masked(first, {});
  EXPECT_TRUE(murmur == masked(0.01F * slice(utterance(2), 0, first.size()), {}));
  EXPECT_LE(leak(first, murmur), 0.10);
}

TEST(Masker, TheMurmurSwellsAndFadesLikeTalk) {
  const Signal murmur = masked(padded(ambience(samples_in(20), 0.1F), kRate, kRate), {});
  const float level = rms_of(slice(murmur, samples_in(2), samples_in(20)));
  EXPECT_LT(rms_of(slice(murmur, kRate, samples_in(1.04))), level / 4);
  EXPECT_EQ(rms_of(slice(murmur, samples_in(21.3), murmur.size())), 0);
  std::vector<float> syllables;
  for (std::size_t first = samples_in(2); first < samples_in(20); first += samples_in(0.1)) {
    syllables.push_back(rms_of(slice(murmur, first, first + samples_in(0.1))));
  }
  std::ranges::sort(syllables);
  EXPECT_GT(syllables[syllables.size() * 9 / 10], 1.6 * syllables[syllables.size() / 10]);
}

TEST(Masker, ReversingTwiceGivesTheSpeechBack) {
  const Signal speech = utterance(0);
  const MaskSettings settings{.method = MaskMethod::kReverse, .frame_ms = 500};
  const Signal reversed = masked(speech, settings);
  EXPECT_EQ(reversed[samples_in(0.5)], speech[kRate - 1]);
  EXPECT_TRUE(masked(reversed, settings) == speech);
}

TEST(Masker, PhaselessIsTheRealPartOfTheSpectrumReversed) {
  const Signal frame = slice(utterance(0), kRate, kRate + 1600);
  Fft fft(frame.size());
  std::ranges::copy(frame, fft.samples().begin());
  fft.forward();
  std::ranges::transform(fft.bins(), fft.bins().begin(), [](Bin bin) { return bin.real() / 1600; });
  fft.inverse();
  const Signal expected(fft.samples().rbegin(), fft.samples().rend());
  EXPECT_LT(rms_of(masked(frame, {MaskMethod::kPhaseless, 100}) + -1.0F * expected), 1e-6);
}

TEST(Masker, ReverberationFallsBy60DbInItsTimeAndKeepsTheLevel) {
  const Signal output = masked(padded(ambience(samples_in(4), 0.1F), 0, samples_in(2)),
                               {MaskMethod::kReverse, 20, 800});
  const auto level_db = [&](double from_s, double to_s) {
    return 20 * std::log10(rms_of(slice(output, samples_in(from_s), samples_in(to_s))));
  };
  EXPECT_NEAR(level_db(1, 4), -20, 3);
  EXPECT_NEAR(level_db(4.1, 4.3) - level_db(4.5, 4.7), 30, 4);
  EXPECT_EQ(output.back(), 0);
}

TEST(Masker, ScrambleKeepsTheLevelAndNotTheOrder) {
  const Signal speech = joined(utterance(2), utterance(4));
  for (const int frame_ms : {kMinMaskFrameMs, 160, kMaxMaskFrameMs}) {
    const Signal output = masked(speech, {MaskMethod::kScramble, frame_ms});
    EXPECT_LE(leak(speech, output), 0.10) << frame_ms;
    EXPECT_NEAR(rms_of(output) / rms_of(speech), 1, 0.4) << frame_ms;
  }
}

TEST(Masker, RefusesSettingsOutOfRange) {
  EXPECT_THROW(masked({}, {.frame_ms = 19}), std::invalid_argument);
  EXPECT_THROW(masked({}, {.reverb_ms = -1}), std::invalid_argument);
}

}  // namespace
}  // namespace speechprivacy::test
