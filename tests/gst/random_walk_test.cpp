// Seeded walks through properties, states, flushes and formats, in one thread so that each repeats.

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "gst/random_properties.h"

namespace speechprivacy::test {
namespace {

// Two channels, since the ICA methods refuse one.
const std::string kStereo = raw_caps("F32LE", kRate, 2);

Signal stereo_talk() {
  const Scene talk = scene(0, 10);
  return interleaved({talk.mixture(), talk.background + -0.5F * talk.speech});
}

void restart_through(Harness& harness, GstState state) {
  EXPECT_EQ(gst_element_set_state(harness.element(), state), GST_STATE_CHANGE_SUCCESS);
  gst_harness_play(harness.get());
  harness.push(gst_event_new_stream_start("again"));
  gst_harness_set_src_caps_str(harness.get(), kStereo.c_str());
}

class RandomWalk : public testing::TestWithParam<Line> {
 protected:
  void push_some(std::mt19937& random) {
    const std::size_t samples = random() % 1500;
    const auto part = std::span(input_).subspan(2 * (random() % 60000), 2 * samples);
    ASSERT_EQ(harness_.push(make_buffer(part, time_)), GST_FLOW_OK);
    time_ += time_of(samples);
    owed_bytes_ += part.size_bytes();
  }

  void step(std::mt19937& random) {
    const auto choice = random() % 40;
    if (choice < 14) {
      properties_.touch_one(random);
    } else if (choice < 18) {
      gst_element_set_state(harness_.element(), choice < 16 ? GST_STATE_PAUSED : GST_STATE_PLAYING);
    } else if (choice < 20) {
      // Each of these drains.
      harness_.push(gst_event_new_stream_start(choice == 18 ? "one" : "another"));
      gst_harness_set_src_caps_str(harness_.get(),
                                   raw_caps("F32LE", choice == 18 ? 8000 : 44100, 2).c_str());
      ASSERT_EQ(harness_.output_bytes(), owed_bytes_);
    } else if (choice < 23) {
      // Each of these discards what is held, and lets none of it out.
      const std::size_t before = harness_.output_bytes();
      choice == 20 ? harness_.flush()
                   : restart_through(harness_, choice == 21 ? GST_STATE_READY : GST_STATE_NULL);
      ASSERT_EQ(harness_.output_bytes(), before);
      owed_bytes_ = before;
    } else {
      push_some(random);
      ASSERT_LE(harness_.output_bytes(), owed_bytes_);
    }
  }

  const Signal input_ = stereo_talk();
  Harness harness_{GetParam().description, kStereo};
  const RandomProperties properties_{harness_.element()};
  GstClockTime time_ = 0;
  std::size_t owed_bytes_ = 0;
};

TEST_P(RandomWalk, LosesNoSampleAndLeavesNoTrace) {
  // `--gtest_shuffle --gtest_random_seed=1 --gtest_repeat=N` takes N other walks.
  const int seed = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  std::mt19937 random(seed);
  for (int turn = 0; turn < 400; ++turn) {
    ASSERT_NO_FATAL_FAILURE(step(random)) << "seed " << seed << ", turn " << turn;
  }
  const Signal walked = harness_.finish();
  EXPECT_EQ(harness_.output_bytes(), owed_bytes_);
  EXPECT_TRUE(std::isfinite(rms_of(walked)));
  EXPECT_TRUE(harness_.messages(GstMessageType(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING)).empty());

  properties_.restore();
  restart_through(harness_, GST_STATE_READY);
  Harness fresh(GetParam().description, kStereo);
  for (Harness* each : {&harness_, &fresh}) {
    each->forget();
    each->push(make_buffer(std::span(input_).first(5 * kRate), 0));
  }
  EXPECT_TRUE(harness_.finish() == fresh.finish());
}

INSTANTIATE_TEST_SUITE_P(Elements, RandomWalk, testing::ValuesIn(kEveryElement),
                         [](const auto& line) { return line.param.name; });

TEST(RandomSettings, NoChangeInMidWordLetsSpeechThrough) {
  const Scene talk = scene(2, 10);
  const Signal input = talk.mixture();
  constexpr std::array<std::pair<const char*, const char*>, 9> kChanges{{{"mode", "remove"},
                                                                         {"mode", "mask"},
                                                                         {"mode", "mute"},
                                                                         {"gate", "auto"},
                                                                         {"gate", "always"},
                                                                         {"sensitivity", "0.3"},
                                                                         {"sensitivity", "1"},
                                                                         {"level-db", "-60"},
                                                                         {"on-error", "silence"}}};
  std::mt19937 random(1);
  Harness harness("speechprivacy seed=1");
  for (std::size_t first = 0; first + kPacket <= input.size(); first += kPacket) {
    const auto& [name, value] = kChanges.at(random() % kChanges.size());
    gst_util_set_object_arg(G_OBJECT(harness.element()), name, value);
    gst_element_set_state(harness.element(),
                          random() % 2 == 0 ? GST_STATE_PAUSED : GST_STATE_PLAYING);
    harness.push(slice(input, first, first + kPacket), time_of(first));
  }
  const Signal output = harness.finish();
  expect_hidden(slice(talk.speech, 0, output.size()), output);
}

}  // namespace
}  // namespace speechprivacy::test
