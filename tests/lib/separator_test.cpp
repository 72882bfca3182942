// The separators for several microphones.

#include "speechprivacy/separate/separator.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "speechprivacy/score/scores.h"
#include "support/arrays.h"
#include "support/processing.h"

namespace speechprivacy::test {
namespace {

using enum SeparatorMethod;

struct Separated {
  Signal background;
  Signal speech;
};

// Drains after every `run_samples`, as after a lost packet.
Separated separated(const ArrayScene& heard, const SeparatorSettings& settings,
                    const SeparatorObservers& observers = {}, std::size_t block = 320,
                    std::size_t run_samples = 1'000'000) {
  const std::size_t channels = heard.channels;
  const std::size_t samples = heard.input.size() / channels;
  const auto separator = make_separator({kRate, heard.channels}, settings, 1, observers);
  Signal background(heard.input.size());
  Signal speech(samples);
  std::size_t written = 0;
  for (std::size_t first = 0; first < samples;) {
    const std::size_t count = std::min(block, samples - first);
    written += separator->process(
        std::span(heard.input).subspan(first * channels, count * channels),
        std::span(background).subspan(written * channels), std::span(speech).subspan(written));
    first += count;
    if (first % run_samples == 0 || first == samples) {
      written += separator->drain(std::span(background).subspan(written * channels),
                                  std::span(speech).subspan(written));
    }
  }
  EXPECT_EQ(written, samples);
  return {channel_of(background, 0, heard.channels), speech};
}

double intactness(const Scene& talk, const Signal& output) {
  const auto spoken = [&](const Signal& signal) {
    return slice(signal, samples_in(1.5), signal.size() - kRate);
  };
  return background_intactness(spoken(talk.background), spoken(output));
}

TEST(Iva, KeepsFarMoreOfTheBackgroundThanOneMicrophone) {
  for (const int channels : {2, 3, 8}) {
    const ArrayScene heard = in_free_field(scene(2, 0), channels == 2 ? 4 : 1, channels);
    const Separated unmixed = separated(heard, {});
    const Separated masked = separated(heard, {.method = kMask});
    expect_hidden(heard.first.speech, unmixed.background);
    EXPECT_GT(intactness(heard.first, unmixed.background),
              intactness(heard.first, masked.background) + 0.1);
    EXPECT_GT(gain_db(heard.first, unmixed.speech), gain_db(heard.first, masked.speech) + 2);
  }
}

TEST(Iva, IsPrivateFromTheFirstFrameAndWhenASecondTalkerBegins) {
  const Scene first = scene(0, 10);
  const Scene second = scene(2, 10);
  const auto mid_word = [](const Scene& talk, std::size_t end) {
    return Scene{slice(talk.speech, samples_in(2), end),
                 slice(talk.background, samples_in(2), end)};
  };
  const ArrayScene before = in_free_field(mid_word(first, samples_in(4.2)), 4);
  // The second stands where the background comes from.
  const ArrayScene after = in_free_field(mid_word(second, samples_in(4.5)), 0);
  const Signal output = separated({{}, joined(before.input, after.input)}, {}).background;
  expect_hidden(joined(before.first.speech, after.first.speech), output);
}

TEST(Iva, LeavesNothingToSubtractOfATalkerFarUnderTheBackground) {
  const ArrayScene heard = in_free_field(scene(2, -30), 4);
  const auto difference = [](const Signal& pair) {
    return channel_of(pair, 0, 2) + -1.0F * channel_of(pair, 1, 2);
  };
  ASSERT_GT(leak(heard.first.speech, difference(heard.input)), 0.8);
  const Signal output = filtered(heard.input, {}, {kRate, 2});
  EXPECT_LT(rms_of(difference(output)), 0.02 * rms_of(difference(heard.input)));
  EXPECT_LT(leak(heard.first.speech, channel_of(output, 0, 2)), 0.1);
}

TEST(Iva, CopiesAndDeadChannelsTakeTheOneMicrophonePath) {
  const Signal mixture = scene(0, 5).mixture();
  const Signal alone = filtered(mixture);
  for (const float gain : {1.0F, -0.5F, 0.0F}) {
    const Signal output = filtered(interleaved({mixture, gain * mixture}), {}, {kRate, 2});
    // Clang fuses the crossfade's multiply and add for one channel count and not for another.
    EXPECT_LT(rms_of(channel_of(output, 0, 2) + -1.0F * alone), 1e-7 * rms_of(alone)) << gain;
  }
}

TEST(Iva, AChannelThatAddsOnlyHissLetsNoMoreSpeechThrough) {
  const Scene talk = scene(2, 0);
  const Signal hiss = 0.02F * white_noise(talk.speech.size());
  const double alone = share_through(talk.speech, filtered(talk.mixture()));
  for (const Signal& other : {hiss, talk.mixture() + hiss}) {
    const Signal output = filtered(interleaved({talk.mixture(), other}), {}, {kRate, 2});
    EXPECT_LT(share_through(talk.speech, channel_of(output, 0, 2)), 1.4 * alone);
  }
}

struct IcaCase {
  const char* name;
  SeparatorMethod method;
  Contrast contrast = Contrast::kLogCosh;
};

class Ica : public testing::TestWithParam<IcaCase> {
 protected:
  static SeparatorSettings settings(bool scrub) {
    return {.method = GetParam().method, .scrub = scrub, .contrast = GetParam().contrast};
  }

  const Signal speech_ = slice(utterance(2), 0, samples_in(2.4));
  const Signal noise_ = white_noise(speech_.size());
};

TEST_P(Ica, KeepsOrderAndScaleFromBlockToBlock) {
  const ArrayScene heard = switching(speech_, noise_, {});
  const Separated bare = separated(heard, settings(false));
  EXPECT_GT(gain_db(heard.first, bare.speech), 14);
  EXPECT_LT(rms_of(bare.speech + bare.background + -1.0F * heard.first.mixture()), 1e-7);
}

TEST_P(Ica, ReducesMoreChannelsToTwoWhateverTheBufferSizeOrOffset) {
  const auto mixed = [&](float talker, float noise) { return talker * speech_ + noise * noise_; };
  const Signal offset(speech_.size(), 0.1F);
  const ArrayScene heard{
      {speech_, 0.5F * noise_},
      interleaved({mixed(1, 0.5), mixed(0, 0), mixed(-0.4, 1) + offset, mixed(0.7, 0.7)}),
      4};
  const Signal speech = separated(heard, settings(false)).speech;
  EXPECT_GT(gain_db(heard.first, speech), 14);
  EXPECT_TRUE(separated(heard, settings(false), {}, 7777).speech == speech);
}

TEST_P(Ica, TheScrubbedBackgroundKeepsTheNoiseAndNoWordsAcrossPacketLoss) {
  const ArrayScene heard =
      switching(padded(speech_, kRate, 0), white_noise(speech_.size() + kRate), {});
  const Separated scrubbed = separated(heard, settings(true), {}, 320, 320 * 37);
  expect_hidden(heard.first.speech, scrubbed.background);
  EXPECT_GT(share_through(heard.first.background, scrubbed.background), 0.75);
  EXPECT_GT(gain_db(heard.first, scrubbed.speech), 5);
}

TEST_P(Ica, ChannelsWithNothingToUnmixStayPrivateAndFinite) {
  const Signal mixture = speech_ + 0.3F * noise_;
  Signal faulty = mixture;
  faulty[9000] = NAN;
  faulty[20000] = 1e30F;
  const Signal barely_apart = mixture + 1e-4F * white_noise(mixture.size(), 2);
  for (const Signal& other : {mixture, 0.0F * mixture, barely_apart, faulty}) {
    const ArrayScene heard{{}, interleaved({mixture, other})};
    expect_hidden(speech_, separated(heard, settings(true)).background);
    EXPECT_LT(rms_of(separated(heard, settings(false)).speech), 2 * rms_of(mixture));
  }
  EXPECT_EQ(rms_of(separated({{}, Signal(20000)}, settings(false)).speech), 0);
}

TEST_P(Ica, RefusesMono) {
  EXPECT_THROW(make_separator({kRate, 1}, settings(true)), std::invalid_argument);
}

INSTANTIATE_TEST_SUITE_P(Methods, Ica,
                         testing::Values(IcaCase{"LogCosh", kFastIca},
                                         IcaCase{"Exp", kFastIca, Contrast::kExp},
                                         IcaCase{"Cube", kFastIca, Contrast::kCube},
                                         IcaCase{"Jade", kJade}, IcaCase{"Kernel", kKernel},
                                         IcaCase{"Adaptive", kAdaptive}),
                         [](const auto& one) { return one.param.name; });

TEST(Separators, AnyFormatBlockAndRunOfDrainsGivesEverySampleBack) {
  std::mt19937 random(4);
  const auto pick = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  for (int trial = 0; trial < 24; ++trial) {
    const AudioFormat format{std::array{8000, 11025, 44100, 96000}[pick(0, 3)], pick(2, 8)};
    const auto method = static_cast<SeparatorMethod>(2 + trial % 5);
    const auto separator = make_separator(
        format, {.method = method, .scrub = false, .block_ms = pick(kMinBlockMs, 150)});
    for (int run = 0; run < 4; ++run) {
      const std::size_t samples = pick(1, run == 0 ? format.rate_hz / 2 : 600);
      const Signal input = white_noise(samples * format.channels, trial);
      Signal background(input.size());
      Signal speech(samples);
      const std::size_t written = separator->process(input, background, speech);
      ASSERT_EQ(written + separator->drain(std::span(background).subspan(written * format.channels),
                                           std::span(speech).subspan(written)),
                samples);
      const auto first = [&](const Signal& all) { return channel_of(all, 0, format.channels); };
      EXPECT_LT(rms_of(first(background) + speech + -1.0F * first(input)), 1e-6) << trial;
    }
  }
}

class Adaptive : public testing::Test {
 protected:
  Separated separate(const ArrayScene& heard) {
    SeparatorObservers observers;
    observers.noise = [&](std::uint64_t, const NoiseVerdict& verdict) {
      noises_ = {verdict.noise->name, verdict.second_noise ? verdict.second_noise->name : ""};
      method_ = verdict.noise->method;
    };
    observers.mixture_change = [&](std::uint64_t position) { changes_.push_back(position); };
    return separated(heard, {.method = kAdaptive, .scrub = false}, observers);
  }

  const Signal speech_ = padded(slice(utterance(2), 0, samples_in(2.5)), samples_in(0.3), 0);
  std::array<std::string, 2> noises_;
  IcaMethod method_ = IcaMethod::kJade;
  std::vector<std::size_t> changes_;
};

TEST_F(Adaptive, FindsIrregularChangesAndBeatsEvenBlocks) {
  const std::vector<std::size_t> changes{6100, 12345, 17000, 25001, 30500, 38888};
  const ArrayScene heard = switching(speech_, white_noise(speech_.size()), changes);
  const double gain = gain_db(heard.first, separate(heard).speech);
  ASSERT_EQ(changes_.size(), changes.size());
  for (std::size_t i = 0; i < changes.size(); ++i) {
    EXPECT_NEAR(changes_[i], changes[i], samples_in(0.01));
  }
  EXPECT_GT(gain, 18);
  EXPECT_GT(
      gain,
      gain_db(heard.first, separated(heard, {.method = kKernel, .scrub = false}).speech) + 10);
}

TEST_F(Adaptive, NamesTheNoiseAndSeesNoChangeInASteadyMixture) {
  separate(switching(speech_, white_noise(speech_.size()), {}));
  EXPECT_EQ(noises_, (std::array<std::string, 2>{"white", ""}));
  EXPECT_EQ(method_, IcaMethod::kKernel);
  EXPECT_TRUE(changes_.empty());
  separate(switching(speech_, rumble(speech_.size()), {}));
  EXPECT_EQ(noises_[0], "car");
}

TEST_F(Adaptive, NamesAndCancelsTwoNoisesAtOnce) {
  const ArrayScene heard =
      switching(speech_, white_noise(speech_.size()), {}, rumble(speech_.size()));
  const double gain = gain_db(heard.first, separate(heard).speech);
  std::ranges::sort(noises_);
  EXPECT_EQ(noises_, (std::array<std::string, 2>{"car", "white"}));
  EXPECT_GT(
      gain,
      gain_db(heard.first, separated(heard, {.method = kFastIca, .scrub = false}).speech) + 3);
}

TEST(DirectionFinder, FollowsTheTalkerAndNotTheBackground) {
  for (const auto& [lag, channels, spacing_m] :
       {std::tuple{4, 2, 0.1}, {-2, 2, 0.1}, {1, 4, 0.03}}) {
    std::vector<double> degrees;
    SeparatorObservers observers;
    observers.direction = [&](std::uint64_t position, const Direction& direction) {
      EXPECT_GT(position, samples_in(1.5));
      degrees.push_back(direction.degrees);
    };
    separated(in_free_field(scene(2, 5), lag, channels),
              {.method = kMask, .mic_spacing_m = spacing_m}, observers);
    ASSERT_GE(degrees.size(), 4);
    std::ranges::sort(degrees);
    EXPECT_NEAR(degrees[degrees.size() / 2],
                -std::asin(343.0 * lag / kRate / spacing_m) * 180 / M_PI, 3);
  }
}

}  // namespace
}  // namespace speechprivacy::test
