// audiomix-bi, with its branches fed by hand and by threads.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <thread>

#include "base/speech_meta.h"
#include "gst/harness.h"
#include "speechprivacy/score/scores.h"
#include "support/scratch.h"

namespace speechprivacy::test {
namespace {

// `background_` also records the output.
class Mixer : public testing::Test {
 protected:
  ~Mixer() override { gst_harness_teardown(speech_); }

  void set_caps(const std::string& background, const std::string& speech) {
    gst_harness_set_src_caps_str(background_.get(), background.c_str());
    gst_harness_set_src_caps_str(speech_, speech.c_str());
  }

  GstFlowReturn push_speech(const Signal& signal) {
    return gst_harness_push(speech_, make_buffer(signal, 0).release());
  }

  Signal finish() {
    gst_harness_push_event(speech_, gst_event_new_eos());
    return background_.finish();
  }

  template <class Value>
  static Ref<GstBuffer> buffer_of(const std::vector<Value>& values) {
    return Ref<GstBuffer>(gst_buffer_new_memdup(values.data(), values.size() * sizeof(Value)));
  }

  template <class Value>
  std::vector<Value> mixed(const std::vector<Value>& background, Ref<GstBuffer> speech) {
    background_.push(buffer_of(background));
    gst_harness_push(speech_, speech.release());
    std::vector<Value> values(background.size());
    gst_buffer_extract(background_.buffers().back(), 0, values.data(),
                       values.size() * sizeof(Value));
    return values;
  }

  std::string error() {
    const auto errors = background_.messages(GST_MESSAGE_ERROR);
    g_autoptr(GError) cause = nullptr;
    if (errors.size() == 1) {
      gst_message_parse_error(errors[0].get(), &cause, nullptr);
    }
    return cause != nullptr ? cause->message : "";
  }

  Harness background_{"audiomix-bi", raw_caps(), "background"};
  GstHarness* speech_ = [this] {
    GstHarness* made = gst_harness_new_with_element(background_.element(), "speech", nullptr);
    gst_harness_set_src_caps_str(made, raw_caps().c_str());
    return made;
  }();
  const Signal scene_ = ambience(5000, 0.1F, 1);
  const Signal talk_ = ambience(5000, 0.1F, 2);
};

TEST_F(Mixer, PairsByCountWhateverTheBuffersAndTimes) {
  push_speech(slice(talk_, 0, 1234));
  background_.push(scene_, GST_SECOND, 77);
  EXPECT_EQ(background_.output().size(), 1234);
  push_speech(slice(talk_, 1234, 5000));
  EXPECT_TRUE(finish() == scene_ + talk_);
  EXPECT_EQ(background_.output_times().back(), GST_SECOND + time_of(4999));
}

TEST_F(Mixer, IntegersAreExactAndSaturate) {
  using Ints = std::vector<std::int32_t>;
  set_caps(raw_caps("S32LE"), raw_caps("S32LE"));
  EXPECT_EQ(mixed(Ints{INT32_MAX - 2, INT32_MAX, INT32_MIN, 123456789},
                  buffer_of(Ints{1, 5, INT32_MIN, -8})),
            (Ints{INT32_MAX - 1, INT32_MAX, INT32_MIN, 123456781}));
  using Shorts = std::vector<std::int16_t>;
  set_caps(raw_caps("S16LE", kRate, 3), raw_caps("F32LE"));
  EXPECT_EQ(mixed(Shorts{1, 30000, -5, -30000, 2, 3}, buffer_of(Signal{0.25F, -0.5F})),
            (Shorts{8193, 32767, 8187, -32768, -16382, -16381}));
}

TEST_F(Mixer, FloatsStayFinite) {
  using Limits = std::numeric_limits<float>;
  EXPECT_EQ(
      mixed(Signal{NAN, 0.5F, Limits::max()}, buffer_of(Signal{0.25F, -INFINITY, Limits::max()})),
      (Signal{0.25F, 0.5F, Limits::max()}));
}

TEST_F(Mixer, EachPadHasAVolume) {
  gst_child_proxy_set(GST_CHILD_PROXY(background_.element()), "background::volume", 0.5,
                      "speech::volume", 2.0, nullptr);
  EXPECT_EQ(mixed(Signal{0.5F}, buffer_of(Signal{0.25F})), Signal{0.75F});
}

TEST_F(Mixer, PostsTheIntactnessOfEachIntervalAndOfTheRest) {
  g_object_set(background_.element(), "interval-ms", 125, nullptr);
  background_.push(scene_, GST_SECOND, 333);
  push_speech(talk_);
  const Signal output = finish();
  const auto messages = background_.messages(GST_MESSAGE_ELEMENT);
  ASSERT_EQ(messages.size(), 3);
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const std::size_t first = 2000 * i;
    const std::size_t end = std::min(first + 2000, output.size());
    double intactness = 0;
    ASSERT_TRUE(gst_message_has_name(messages[i].get(), "background-intactness"));
    gst_structure_get_double(gst_message_get_structure(messages[i].get()), "intactness",
                             &intactness);
    EXPECT_NEAR(intactness,
                background_intactness(slice(scene_, first, end), slice(output, first, end)), 1e-6);
    EXPECT_DOUBLE_EQ(seconds_in(messages[i], "running-time"),
                     1 + static_cast<double>(first) / kRate);
    EXPECT_DOUBLE_EQ(seconds_in(messages[i], "duration"), static_cast<double>(end - first) / kRate);
  }
}

TEST_F(Mixer, TheBackgroundGoesOnAfterTheSpeechHasEnded) {
  push_speech(slice(talk_, 0, 1000));
  gst_harness_push_event(speech_, gst_event_new_eos());
  background_.push(scene_);
  EXPECT_TRUE(background_.finish() == scene_ + padded(slice(talk_, 0, 1000), 0, 4000));
}

TEST_F(Mixer, TheSpeechGoesOnAfterTheBackgroundHasEnded) {
  background_.push(slice(scene_, 0, 1000));
  background_.finish();
  push_speech(talk_);
  EXPECT_EQ(background_.last_event(GST_EVENT_EOS), nullptr);
  gst_harness_push_event(speech_, gst_event_new_eos());
  EXPECT_NE(background_.last_event(GST_EVENT_EOS), nullptr);
  EXPECT_TRUE(background_.output() == talk_ + padded(slice(scene_, 0, 1000), 0, 4000));
  EXPECT_EQ(background_.output_times().back(), time_of(4999));
}

TEST_F(Mixer, AGapInOneBranchIsSilence) {
  gst_harness_push_event(speech_, gst_event_new_gap(0, time_of(5000)));
  push_speech(talk_);
  background_.push(scene_);
  background_.push(gst_event_new_gap(time_of(5000), time_of(5000)));
  EXPECT_TRUE(finish() == joined(scene_, talk_));
  EXPECT_EQ(background_.output_times().back(), time_of(9999));
}

TEST_F(Mixer, TheMetaDoesNotDenySpeechThatWasAdded) {
  for (const std::optional<Activity> added :
       {std::optional(Activity::kSpeech), std::optional<Activity>()}) {
    Ref<GstBuffer> scene = make_buffer(scene_, 0);
    Ref<GstBuffer> talk = make_buffer(talk_, 0);
    gst::add_speech_meta(scene.get(), gst::SpeechMark{Activity::kNoSpeech, 0});
    if (added) {
      gst::add_speech_meta(talk.get(), gst::SpeechMark{*added, 1});
    }
    background_.push(std::move(scene));
    gst_harness_push(speech_, talk.release());
    const auto mark = gst::read_speech_meta(background_.buffers().back());
    EXPECT_EQ(mark ? std::optional(mark->activity) : std::nullopt, added);
  }
}

TEST_F(Mixer, ALongBufferCountsOnlyWithWhatIsLeftOfIt) {
  const Signal long_one(samples_in(12));
  background_.push(long_one, 0, long_one.size());
  push_speech(Signal(samples_in(11.9)));
  EXPECT_EQ(background_.push(make_buffer(long_one, 12 * GST_SECOND)), GST_FLOW_OK);
}

TEST_F(Mixer, DifferentRatesAreAnError) {
  set_caps(raw_caps(), raw_caps("F32LE", 8000));
  background_.push(scene_);
  EXPECT_EQ(push_speech(talk_), GST_FLOW_ERROR);
  EXPECT_TRUE(error().contains("8000 Hz"));
}

TEST_F(Mixer, SpeechInChannelsThatDoNotFitIsAnError) {
  set_caps(raw_caps(), raw_caps("F32LE", kRate, 2));
  background_.push(scene_);
  EXPECT_EQ(push_speech(talk_), GST_FLOW_ERROR);
  EXPECT_TRUE(error().contains("2 channels"));
}

TEST_F(Mixer, AThreadThatFeedsBothPadsDoesNotWaitForItself) {
  background_.push(Signal(samples_in(10)));
  EXPECT_EQ(background_.push(make_buffer(scene_, 10 * GST_SECOND)), GST_FLOW_ERROR);
  EXPECT_TRUE(error().contains("speech branch has stalled"));
}

std::string source(const std::string& properties) {
  return " audiotestsrc " + properties + " ! " + raw_caps("S16LE", 8000) + " ! ";
}

TEST(MixerPipeline, AFastSourceWaitsForASlowOne) {
  const Scratch folder;
  ASSERT_EQ(play("audiomix-bi name=m ! wavenc ! filesink location=" + folder / "out.wav" +
                 source("num-buffers=300 samplesperbuffer=1000 volume=0.4") + "m.background" +
                 source("num-buffers=100 samplesperbuffer=3000 volume=0.4") +
                 "identity sleep-time=2000 ! m.speech"),
            "");
  const Signal output = read_sound(folder / "out.wav");
  EXPECT_EQ(output.size(), 300'000);
  EXPECT_NEAR(rms_of(output), 0.8 / std::numbers::sqrt2, 0.001);
}

TEST(MixerPipeline, WithoutASpeechBranchTheBackgroundPasses) {
  EXPECT_EQ(play("audiomix-bi name=m ! fakesink" + source("num-buffers=300") + "m.background"), "");
}

TEST(MixerPipeline, ABranchThatNeverDeliversIsAnErrorAndNoHang) {
  // Each waits for five seconds, so they run side by side.
  std::vector<std::jthread> threads;
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {source("") + "m.background appsrc ! m.speech", "speech branch has stalled"},
           {source("num-buffers=3") + "m.background appsrc ! m.speech",
            "speech branch has stalled"},
           {source("") + "m.speech", "background pad is not linked"},
           {source("num-buffers=3") + "m.speech", "background pad is not linked"}}) {
    threads.emplace_back([line = line, cause = cause] {
      EXPECT_TRUE(play("audiomix-bi name=m ! fakesink" + line).contains(cause)) << line;
    });
  }
}

TEST(MixerPipeline, SeeksKeepTwoSourcesInStep) {
  const Scratch folder;
  write_sound(folder / "in.wav", ambience(samples_in(30), 0.1F));
  const std::string file = " filesrc location=" + folder / "in.wav" + " ! wavparse ! ";
  g_autoptr(GstElement) pipeline =
      gst_parse_launch(("audiomix-bi name=m ! fakesink name=out" + file + "m.background" + file +
                        "audioamplify amplification=-1 ! m.speech")
                           .c_str(),
                       nullptr);
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "out");
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  for (const GstClockTime time :
       {0 * GST_SECOND, 7 * GST_SECOND, 2 * GST_SECOND, 29 * GST_SECOND}) {
    ASSERT_EQ(gst_element_get_state(pipeline, nullptr, nullptr, 20 * GST_SECOND),
              GST_STATE_CHANGE_SUCCESS);
    ASSERT_TRUE(gst_element_seek_simple(pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                        static_cast<gint64>(time)));
    ASSERT_EQ(gst_element_get_state(pipeline, nullptr, nullptr, 20 * GST_SECOND),
              GST_STATE_CHANGE_SUCCESS);
    g_autoptr(GstSample) sample = nullptr;
    g_object_get(sink, "last-sample", &sample, nullptr);
    EXPECT_EQ(GST_BUFFER_PTS(gst_sample_get_buffer(sample)), time);
    const gst::Mapping cancelled(gst_sample_get_buffer(sample), GST_MAP_READ);
    EXPECT_TRUE(std::ranges::all_of(cancelled.bytes(),
                                    [](std::byte value) { return value == std::byte{}; }));
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
}

}  // namespace
}  // namespace speechprivacy::test
