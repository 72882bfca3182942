// What is particular to the element `speechprivacy`.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "gst/harness.h"
#include "support/processing.h"
#include "support/scratch.h"

namespace speechprivacy::test {
namespace {

guint64 statistic(const Harness& harness, const char* name) {
  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(harness.element(), "stats", &stats, nullptr);
  return number_in(stats, name);
}

std::string last_tag(const Harness& harness, const char* name) {
  const Harness::Item* item = harness.last_event(GST_EVENT_TAG);
  GstTagList* tags = nullptr;
  g_autofree gchar* text = nullptr;
  if (item != nullptr) {
    gst_event_parse_tag(item->event.get(), &tags);
    gst_tag_list_get_string(tags, name, &text);
  }
  return text != nullptr ? text : "";
}

TEST(SpeechPrivacy, TakesTheWordsOutOfAWavFile) {
  const Scratch folder;
  ASSERT_EQ(play("filesrc location=" + librivox_path(2) +
                 " ! wavparse ! speechprivacy ! wavenc ! filesink location=" + folder / "out.wav"),
            "");
  expect_hidden(read_sound(librivox_path(2)), read_sound(folder / "out.wav"));
}

TEST(SpeechPrivacy, PropertiesReachTheLibrary) {
  const Signal input = scene(0, 10).mixture();
  Harness harness("speechprivacy seed=1 mode=mask gate=always sensitivity=0.8 level-db=-30");
  harness.push(input);
  EXPECT_TRUE(harness.finish() == filtered(input, {Mode::kMask, GateMode::kAlways, 0.8, -30}));
}

TEST(SpeechPrivacy, DefaultsAreThoseOfTheManual) {
  const Harness harness("speechprivacy");
  for (const auto& [name, expected] : {std::pair{"mode", "remove"},
                                       {"gate", "auto"},
                                       {"on-error", "stop"},
                                       {"sensitivity", "0.5"},
                                       {"level-db", "-45"},
                                       {"seed", "0"}}) {
    g_auto(GValue) value = G_VALUE_INIT;
    g_object_get_property(G_OBJECT(harness.element()), name, &value);
    g_autofree gchar* text = gst_value_serialize(&value);
    const GParamSpec* spec =
        g_object_class_find_property(G_OBJECT_GET_CLASS(harness.element()), name);
    const bool is_enum = G_IS_PARAM_SPEC_ENUM(spec);
    EXPECT_STREQ(
        is_enum ? g_enum_get_value(G_PARAM_SPEC_ENUM(spec)->enum_class, g_value_get_enum(&value))
                      ->value_nick
                : text,
        expected);
  }
}

TEST(SpeechPrivacy, ModeChangesWhilePlaying) {
  const Signal input = scene(4, 10).mixture();
  Harness harness("speechprivacy");
  harness.push(slice(input, 0, samples_in(4)));
  gst_util_set_object_arg(G_OBJECT(harness.element()), "mode", "mute");
  harness.push(slice(input, samples_in(4), input.size()), 4 * GST_SECOND);
  const Signal output = harness.finish();
  EXPECT_GT(rms_of(slice(output, samples_in(2), samples_in(3))), 0.005);
  EXPECT_EQ(rms_of(slice(output, samples_in(4), samples_in(6))), 0);
  EXPECT_TRUE(last_tag(harness, GST_TAG_COMMENT).contains("muting"));
}

TEST(SpeechPrivacy, PostsWhenSpeechStartsAndEnds) {
  const Signal input = scene(0, 20).mixture();
  Harness harness("speechprivacy");
  harness.push_segment(10 * GST_SECOND, 100 * GST_SECOND);
  harness.push(input, 10 * GST_SECOND);
  const auto messages = harness.messages(GST_MESSAGE_ELEMENT);
  ASSERT_EQ(messages.size(), 2);
  EXPECT_TRUE(gst_message_has_name(messages[0].get(), "speech-start"));
  EXPECT_TRUE(gst_message_has_name(messages[1].get(), "speech-end"));
  // The recording has words from 0.2 to 2.8 s, and the scene puts 1.5 s before it.
  EXPECT_NEAR(seconds_in(messages[0], "running-time"), 101.55, 0.15);
  EXPECT_NEAR(seconds_in(messages[1], "running-time"), 104.65, 0.25);
  EXPECT_NEAR(seconds_in(messages[0], "timestamp"), 11.55, 0.15);
  EXPECT_NEAR(seconds_in(messages[0], "stream-time"), 1.55, 0.15);

  harness.finish();
  EXPECT_EQ(statistic(harness, "samples"), input.size());
  EXPECT_EQ(statistic(harness, "speech-segments"), 1);
  EXPECT_NEAR(static_cast<double>(statistic(harness, "speech-samples")) / kRate,
              seconds_in(messages[1], "duration"), 1e-6);
  EXPECT_GT(statistic(harness, "touched-samples"), statistic(harness, "speech-samples"));
  EXPECT_LT(statistic(harness, "touched-samples"), input.size());
}

TEST(SpeechPrivacy, SpeechThatIsCutOffStillEnds) {
  Harness harness("speechprivacy");
  harness.push(slice(scene(0, 20).mixture(), 0, samples_in(3)));
  harness.finish();
  const auto messages = harness.messages(GST_MESSAGE_ELEMENT);
  ASSERT_EQ(messages.size(), 2);
  EXPECT_DOUBLE_EQ(seconds_in(messages[1], "running-time"), 3);
}

TEST(SpeechPrivacy, PostsNothingWithoutSpeechAndCountsFaults) {
  Signal input = ambience(samples_in(3), 0.01F);
  input[kRate] = NAN;
  Harness harness("speechprivacy");
  harness.push(input);
  harness.finish();
  EXPECT_TRUE(harness.messages(GST_MESSAGE_ELEMENT).empty());
  EXPECT_EQ(statistic(harness, "faulty-samples"), 256);
}

TEST(SpeechPrivacy, TagsItsOutputAndKeepsUpstreamTags) {
  Harness harness("speechprivacy");
  harness.push(Signal(kRate));
  EXPECT_TRUE(last_tag(harness, GST_TAG_COMMENT).contains("speech removed"));
  harness.push(gst_event_new_tag(gst_tag_list_new(GST_TAG_TITLE, "lobby", nullptr)));
  harness.finish();
  EXPECT_TRUE(last_tag(harness, GST_TAG_COMMENT).contains("speech removed"));
  EXPECT_EQ(last_tag(harness, GST_TAG_TITLE), "lobby");
}

TEST(SpeechPrivacy, HidesSpeechThroughPacketLoss) {
  const Scene talk = scene(4, 10);
  const Signal input = talk.mixture();
  Harness harness("speechprivacy seed=1");
  std::mt19937 random(3);
  Signal speech_received;
  for (std::size_t first = 0; first + kPacket <= input.size(); first += kPacket) {
    if (random() % 25 == 0) {
      harness.push(gst_event_new_gap(time_of(first), time_of(kPacket)));
    } else {
      harness.push(slice(input, first, first + kPacket), time_of(first));
      speech_received =
          joined(std::move(speech_received), slice(talk.speech, first, first + kPacket));
    }
  }
  expect_hidden(speech_received, harness.finish());
  EXPECT_LE(statistic(harness, "speech-segments"), 2) << "a loss must not end the speech";
}

TEST(SpeechPrivacy, HidesSpeechThatCameThroughG711) {
  const Scene talk = scene(2, 20, 8000);
  Harness harness(
      "audioconvert dithering=none ! alawenc ! alawdec ! speechprivacy seed=1 ! audioconvert",
      raw_caps("F32LE", 8000));
  gst_harness_set_sink_caps_str(harness.get(), raw_caps("F32LE", 8000).c_str());
  harness.push(make_buffer(talk.mixture(), 0));
  expect_hidden(talk.speech, harness.finish(), 8000);
}

// A seek in another thread can reach the source pad while the sink pad is still at work.
TEST(SpeechPrivacyFlush, ThatOvertakesNewCapsIsNoErrorAndDoesNotLoseThem) {
  Harness harness("speechprivacy");
  g_autoptr(GstPad) sink = gst_element_get_static_pad(harness.element(), "sink");
  g_autoptr(GstPad) source = gst_element_get_static_pad(harness.element(), "src");
  const Ref<GstCaps> caps(gst_caps_from_string(raw_caps("F32LE", 8000).c_str()));
  gst_pad_push_event(source, gst_event_new_flush_start());
  EXPECT_TRUE(gst_pad_send_event(sink, gst_event_new_caps(caps.get())));
  EXPECT_TRUE(harness.push(gst_event_new_flush_stop(TRUE)));
  EXPECT_TRUE(gst_caps_is_equal(Ref<GstCaps>(gst_pad_get_current_caps(source)).get(), caps.get()));
}

}  // namespace
}  // namespace speechprivacy::test
