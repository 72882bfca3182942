#include "speechprivacy/anonymise/anonymiser.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "speechprivacy/anonymise/pitch.h"
#include "speechprivacy/score/scores.h"
#include "speechprivacy/stream/sums.h"
#include "support/processing.h"

namespace speechprivacy::test {
namespace {

Signal tone(double hz, int rate_hz, double phase = 0) {
  Signal sound(rate_hz);
  for (std::size_t i = 0; i < sound.size(); ++i) {
    sound[i] = static_cast<float>(
        0.1 * std::sin(2 * std::numbers::pi * hz * static_cast<double>(i) / rate_hz + phase));
  }
  return sound;
}

TEST(Chorus, TurnsAToneIntoThreeAtTheThesisRatios) {
  for (const int rate_hz : {16000, 44100}) {
    for (const double hz : {440.0, 1010.0}) {
      Anonymiser chorus({rate_hz, 1}, VoiceMethod::kChorus);
      const Signal output = run(chorus, tone(hz, rate_hz));
      const auto amplitude_at = [&](double ratio) {
        return std::hypot(share_through(tone(ratio * hz, rate_hz), output),
                          share_through(tone(ratio * hz, rate_hz, std::numbers::pi / 2), output));
      };
      for (const double ratio : {0.6, 1.7, 2.2}) {
        EXPECT_NEAR(amplitude_at(ratio), std::numbers::inv_sqrt3, 0.08) << hz << " Hz by " << ratio;
      }
      EXPECT_LT(amplitude_at(1), 0.02);
    }
  }
}

Signal anonymised(const Signal& input, std::uint64_t seed,
                  VoiceMethod method = VoiceMethod::kResynth, int rate_hz = kRate) {
  Anonymiser anonymiser({rate_hz, 1}, method, seed);
  return run(anonymiser, input);
}

// A steady voice with one formant.
Signal vowel(double pitch_hz, double formant_hz, int seconds) {
  Signal second(kRate);
  for (int harmonic = 1; harmonic * pitch_hz < 4000; ++harmonic) {
    const double hz = harmonic * pitch_hz;
    second =
        second + static_cast<float>(1 / std::hypot(3, (hz - formant_hz) / 30)) * tone(hz, kRate);
  }
  Signal sound;
  for (int i = 0; i < seconds; ++i) {
    sound = joined(std::move(sound), second);
  }
  return sound;
}

// The median over 50 ms frames, by autocorrelation.
double pitch_of(const Signal& sound) {
  std::vector<double> pitches;
  for (std::size_t first = 0; first + 1100 < sound.size(); first += 800) {
    const auto frame = std::span(sound).subspan(first, 800);
    std::size_t best = 0;
    double best_fit = 0;
    for (std::size_t lag = 36; lag < 260; ++lag) {
      const double fit =
          dot<double>(frame, std::span(sound).subspan(first + lag)) / std::pow(lag, 0.2);
      best = fit > best_fit ? lag : best;
      best_fit = std::max(fit, best_fit);
    }
    pitches.push_back(kRate / static_cast<double>(best));
  }
  std::ranges::sort(pitches);
  return pitches[pitches.size() / 2];
}

TEST(PitchTracker, FindsLowAndHighVoicesAndNoneInNoise) {
  Stft stft(kRate);
  const auto track = [&](const Signal& sound) {
    Spectrum spectrum(stft.bins());
    stft.analyse(std::span(sound).subspan(1000, 256), std::span(sound).subspan(1256, 256), 0,
                 spectrum);
    Signal power(spectrum.size());
    std::ranges::transform(spectrum, power.begin(), [](Bin bin) { return std::norm(bin); });
    return PitchTracker().track(power);
  };
  for (const double hz : {85, 130, 220, 400}) {
    const Pitch pitch = track(vowel(hz, 700, 1));
    EXPECT_NEAR(1200 * std::log2(pitch.hz / hz), 0, 30) << hz;
    EXPECT_EQ(pitch.periodicity, 1) << hz;
  }
  float mean = 0;
  for (unsigned seed = 1; seed <= 100; ++seed) {
    mean += track(ambience(1600, 0.1F, seed)).periodicity / 100;
  }
  EXPECT_LT(mean, 0.35);
}

TEST(Resynth, ThePitchIsThePseudoVoicesAndNotTheTalkers) {
  std::vector<double> pitches;
  for (const std::uint64_t seed : {1, 2, 3, 4}) {
    pitches.push_back(pitch_of(anonymised(vowel(100, 600, 3), seed)));
    EXPECT_NEAR(std::log2(pitch_of(anonymised(vowel(230, 700, 3), seed)) / pitches.back()), 0, 0.15)
        << seed;
  }
  EXPECT_GT(std::ranges::max(pitches) / std::ranges::min(pitches), 1.3);
}

TEST(Resynth, ALongPauseBringsANewVoiceAndAShortOneDoesNot) {
  const auto change_octaves = [](double pause_s) {
    double sum = 0;
    for (const std::uint64_t seed : {1, 2, 3, 4, 5, 6}) {
      const Signal turn = vowel(120, 600, 2);
      const Signal output = anonymised(joined(padded(turn, 0, samples_in(pause_s)), turn), seed);
      sum +=
          std::abs(std::log2(pitch_of(slice(output, 0, turn.size())) /
                             pitch_of(slice(output, output.size() - turn.size(), output.size()))));
    }
    return sum / 6;
  };
  EXPECT_LT(change_octaves(0.4), 0.15);
  EXPECT_GT(change_octaves(1.2), 0.3);
}

TEST(Anonymiser, KeepsTheWordsAndLevelButNotTheWaveform) {
  for (const VoiceMethod method : {VoiceMethod::kResynth, VoiceMethod::kMcAdams}) {
    for (const int rate_hz : {8000, 16000, 44100}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(method) << " at " << rate_hz);
      const Signal speech = utterance(0, rate_hz);
      const Signal output = anonymised(speech, 2, method, rate_hz);
      EXPECT_GT(intelligibility(speech, output, rate_hz).stoi, 0.55);
      EXPECT_NEAR(20 * std::log10(rms_of(output) / rms_of(speech)), 0, 4);
      EXPECT_LT(std::abs(share_through(speech, output)),
                method == VoiceMethod::kResynth ? 0.1 : 0.6);
    }
  }
}

TEST(Anonymiser, OutputIsFiniteForAnyInputAndSilentForSilence) {
  Signal input = joined(joined(Signal(4000, 15), 150.0F * tone(8, kRate)), 1e-6F * utterance(0));
  input[5000] = NAN;
  input = joined(joined(input, 100.0F * tone(7990, kRate)), Signal(kRate));
  for (const VoiceMethod method :
       {VoiceMethod::kResynth, VoiceMethod::kChorus, VoiceMethod::kMcAdams}) {
    const Signal output = anonymised(input, 1, method);
    EXPECT_TRUE(std::ranges::all_of(output, [](float x) { return std::abs(x) < 1000; }));
    EXPECT_EQ(rms_of(slice(output, output.size() - kRate / 2, output.size())), 0);
  }
}

TEST(AnonymiseMode, KeepsTheWordsAndASirenButNotTheVoice) {
  const Scene talk = scene(0, 20);
  const Signal event = siren(talk.speech.size(), 0.02F);
  // Some pseudo-voices are much further from the talker's spectrum than others.
  constexpr int kVoices = 8;
  double mean_estoi = 0;
  for (int seed = 1; seed <= kVoices; ++seed) {
    PrivacyFilter filter({kRate, 1}, {.mode = Mode::kAnonymise}, seed);
    const Signal output = run(filter, talk.mixture() + event);
    mean_estoi += leak(talk.speech, output) / kVoices;
    EXPECT_LT(std::abs(share_through(talk.speech, output)), 0.15) << seed;
    EXPECT_GT(share_through(event, output), 0.5) << seed;
  }
  EXPECT_GT(mean_estoi, 0.25);
}

}  // namespace
}  // namespace speechprivacy::test
