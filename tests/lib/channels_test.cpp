// Several channels: no channel, sum or difference may hold the words.

#include <gtest/gtest.h>

#include <cmath>

#include "support/processing.h"

namespace speechprivacy::test {
namespace {

struct Layout {
  const char* name;
  // Gain of the talker, of a background that all channels share, and of each channel's own noise.
  struct Channel {
    float speech, shared, own;
  };
  std::vector<Channel> channels;
};

const std::vector<Layout>& layouts() {
  static const std::vector<Layout> all{
      {"Identical", {{1, 0.3F, 0}, {1, 0.3F, 0}}},
      {"OwnNoise", {{1, 0, 0.3F}, {0.7F, 0, 0.3F}}},
      {"OppositePolarity", {{1, 0.3F, 0}, {-1, -0.3F, 0}}},
      {"OnlyTalkerOpposite", {{1, 0.3F, 0}, {-1, 0.3F, 0}}},
      {"FirstChannelDead", {{0, 0, 0}, {1, 0.3F, 0}}},
      {"TalkerUnderSharedBackground", {{0.3F, 10, 0}, {0, 10, 0}}},
      {"TalkerBesideLoudChannel", {{0, 0, 10}, {0.3F, 0, 0.03F}}},
      {"TalkerInOneOfFour", {{0, 0, 5}, {0, 0, 5}, {0, 0, 5}, {0.3F, 0, 0.03F}}},
  };
  return all;
}

class Channels : public testing::TestWithParam<std::size_t> {};

TEST_P(Channels, HideTheTalkerEverywhere) {
  const Layout& layout = layouts()[GetParam()];
  const Scene talk = scene(2, 0);
  std::vector<Signal> inputs;
  for (const auto& [speech, shared, own] : layout.channels) {
    const Signal noise = ambience(talk.speech.size(), kSpeechRms, 100 + inputs.size());
    inputs.push_back(speech * talk.speech + shared * talk.background + own * noise);
  }
  const int count = static_cast<int>(inputs.size());
  const Signal output = filtered(interleaved(inputs), {}, {kRate, count});
  const Signal first = channel_of(output, 0, count);
  for (int channel = 0; channel < count; ++channel) {
    const Signal heard = channel_of(output, channel, count);
    EXPECT_LE(leak(talk.speech, heard), 0.10) << "channel " << channel;
    EXPECT_LE(leak(talk.speech, heard + -1.0F * first), 0.10) << "difference " << channel;
  }
}

INSTANTIATE_TEST_SUITE_P(Layouts, Channels, testing::Range<std::size_t>(0, layouts().size()),
                         [](const auto& index) { return layouts()[index.param].name; });

TEST(Reference, KeepsAnEventDespiteOppositeOrDeadChannels) {
  const Scene talk = scene(2, 10);
  const Signal event = padded(siren(samples_in(3), 0.06F), samples_in(2), 0);
  const Signal live = talk.mixture() + event;
  for (const float other : {-1.0F, 0.0F, NAN}) {
    const Signal output = filtered(interleaved({live, other * live}), {}, {kRate, 2});
    EXPECT_GT(share_through(event, channel_of(output, 0, 2)), 0.8) << other;
  }
}

TEST(Reference, PassesToTheNextChannelWhenTheFirstDiesDuringSpeech) {
  const Scene talk = scene(2, 10);
  const Signal event = padded(siren(samples_in(3), 0.06F), samples_in(2), 0);
  const Signal live = talk.mixture() + event;
  const Signal dying = padded(slice(live, 0, samples_in(1.9)), 0, live.size() - samples_in(1.9));
  const Signal output = channel_of(filtered(interleaved({dying, live}), {}, {kRate, 2}), 0, 2);
  EXPECT_GT(share_through(event, output), 0.8);
  EXPECT_LT(share_through(talk.speech, output), 0.15);
}

TEST(Residuals, ShowATalkerUnderTwoLoudSounds) {
  const Signal speech = 0.1F * scene(2, 0).speech;
  const Signal one = ambience(speech.size(), 0.1F, 1);
  const Signal other = ambience(speech.size(), 0.1F, 2);
  const Signal output = filtered(interleaved({other, speech + one, one, other}), {}, {kRate, 4});
  EXPECT_LT(share_through(speech, channel_of(output, 1, 4) + -1.0F * channel_of(output, 2, 4)),
            0.02);
}

TEST(Reference, LeavesChannelsApartWithoutSpeech) {
  const Signal input =
      interleaved({ambience(samples_in(3), 0.01F, 1), ambience(samples_in(3), 0.02F, 2)});
  const auto middle = [](const Signal& signal) {
    return slice(signal, 2 * samples_in(0.5), 2 * samples_in(2.5));
  };
  EXPECT_TRUE(middle(filtered(input, {}, {kRate, 2})) == middle(input));
}

}  // namespace
}  // namespace speechprivacy::test
