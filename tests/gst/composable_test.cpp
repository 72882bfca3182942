// What is particular to vad, icasep, revmask and voiceanon, and the line that joins them.

#include <gtest/gtest.h>

#include "base/speech_meta.h"
#include "base/stream_format.h"
#include "gst/harness.h"
#include "speechprivacy/anonymise/anonymiser.h"
#include "speechprivacy/mask/masker.h"
#include "support/processing.h"
#include "support/scratch.h"

namespace speechprivacy::test {
namespace {

// For each sample that came out, whether its buffer's meta says speech.
std::vector<bool> marked_speech(const Harness& harness) {
  std::vector<bool> marked;
  for (GstBuffer* buffer : harness.buffers()) {
    GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, "SpeechPrivacyMeta");
    gboolean speech = FALSE;
    double probability = -1;
    EXPECT_TRUE(meta != nullptr &&
                gst_structure_get(gst_custom_meta_get_structure(meta), "speech", G_TYPE_BOOLEAN,
                                  &speech, "probability", G_TYPE_DOUBLE, &probability, nullptr));
    EXPECT_TRUE(probability >= 0 && probability <= 1);
    marked.insert(marked.end(), gst_buffer_get_size(buffer) / sizeof(float), speech != FALSE);
  }
  return marked;
}

Signal through(const std::string& description, const Signal& input) {
  Harness harness(description);
  harness.push(input);
  return harness.finish();
}

Signal part(const Signal& signal, double from_s, double to_s) {
  return slice(signal, samples_in(from_s), samples_in(to_s));
}

// The recording has words from 1.7 to 4.3 s.
Signal talk() { return scene(0, 20).mixture(); }

TEST(Vad, MarksSpeechToTheSampleThatItsMessagesNameAndChangesNothing) {
  Signal input = talk();
  input[100] = 1e30F;
  for (const std::string method : {"neural", "variance"}) {
    SCOPED_TRACE(method);
    Harness harness("vad method=" + method);
    harness.push(input, 0, input.size());
    EXPECT_TRUE(harness.finish() == input);
    const auto messages = harness.messages(GST_MESSAGE_ELEMENT);
    ASSERT_GE(messages.size(), 2);
    std::vector<bool> expected(input.size());
    for (const Ref<GstMessage>& message : messages) {
      std::fill(expected.begin() + std::lround(seconds_in(message, "running-time") * kRate),
                expected.end(), gst_message_has_name(message.get(), "speech-start"));
    }
    EXPECT_TRUE(marked_speech(harness) == expected);
    EXPECT_NEAR(seconds_in(messages.front(), "running-time"), 1.55, 0.2);
    EXPECT_NEAR(seconds_in(messages.back(), "running-time"), 4.6, 0.3);
  }
}

TEST(Vad, TheMetaSurvivesConvertersAndOurOtherElements) {
  for (const std::string after : {"audioconvert ! audio/x-raw,format=S16LE,channels=2 ! "
                                  "audioresample ! audio/x-raw,rate=44100 ! "
                                  "audioresample ! audioconvert",
                                  "speechprivacy", "revmask method=reverse", "voiceanon"}) {
    SCOPED_TRACE(after);
    Harness harness("vad ! " + after + " ! capsfilter caps=" + raw_caps());
    harness.push(talk());
    const std::vector<bool> marked = marked_speech(harness);
    EXPECT_FALSE(marked.at(samples_in(1.2)));
    EXPECT_TRUE(marked.at(samples_in(1.8)));
  }
}

TEST(Vad, GatesTheElementsAfterAQueue) {
  const Scratch folder;
  write_sound(folder / "in.wav", talk());
  ASSERT_EQ(play("filesrc location=" + folder / "in.wav" +
                 " ! wavparse ! vad ! queue ! voiceanon ! wavenc ! filesink location=" +
                 folder / "out.wav"),
            "");
  const Signal input = read_sound(folder / "in.wav");
  const Signal output = read_sound(folder / "out.wav");
  EXPECT_TRUE(part(output, 0.5, 1.3) == part(input, 0.5, 1.3));
  for (const auto& [from_s, to_s] : {std::pair{0.0, 0.2}, {1.7, 4.3}}) {
    EXPECT_LT(std::abs(share_through(part(input, from_s, to_s), part(output, from_s, to_s))), 0.3);
  }
}

TEST(RevMask, IsSilentOutsideSpeech) {
  for (const std::string method : {"murmur", "scramble", "reverse", "phaseless"}) {
    SCOPED_TRACE(method);
    const Signal gated = through("vad ! revmask seed=1 method=" + method, talk());
    EXPECT_EQ(rms_of(part(gated, 0, 1.2)), 0);
    EXPECT_GT(rms_of(part(gated, 2, 4)), 0.003);
    EXPECT_EQ(rms_of(part(gated, 5.1, 5.4)), 0);
    EXPECT_GT(rms_of(part(through("revmask seed=1 method=" + method, talk()), 0.5, 1.2)), 0.001)
        << "without a meta, all is speech";
  }
}

TEST(RevMask, PropertiesReachTheLibrary) {
  const auto scramble = make_masker({kRate, 1}, {MaskMethod::kScramble, 90, 300}, 3);
  EXPECT_TRUE(through("revmask method=scramble frame-ms=90 reverb-ms=300 seed=3", talk()) ==
              run(*scramble, talk()));
  EXPECT_NEAR(20 * std::log10(rms_of(through("revmask seed=1 level-db=-20", talk()))), -20, 1.5);
  EXPECT_NEAR(20 * std::log10(rms_of(through("revmask seed=1", talk()))), -45, 1.5);
}

TEST(VoiceAnon, PropertiesReachTheLibrary) {
  for (const auto& [name, method] : {std::pair{"", VoiceMethod::kResynth},
                                     {"method=chorus", VoiceMethod::kChorus},
                                     {"method=mcadams", VoiceMethod::kMcAdams}}) {
    Anonymiser anonymiser({kRate, 1}, method, 3);
    EXPECT_TRUE(through(std::string("voiceanon seed=3 ") + name, talk()) ==
                run(anonymiser, talk()));
  }
}

TEST(IcaSep, TheBackgroundIsThatOfSpeechPrivacy) {
  EXPECT_TRUE(through(icasep_pad("background", "sensitivity=0.8"), talk()) ==
              filtered(talk(), {.sensitivity = 0.8}));
}

TEST(IcaSep, ALinkThatNamesNoPadGetsNoWords) {
  EXPECT_TRUE(through("icasep seed=1 ! identity name=last", talk()) == filtered(talk()));
}

TEST(IcaSep, SpeechIsTheFirstChannelsTalkerAndSilentWhileTheGateIsShut) {
  const Scene heard = scene(0, 5);
  Harness harness(icasep_pad("speech"), raw_caps("F32LE", kRate, 2));
  harness.push(make_buffer(interleaved({heard.mixture(), 0.3F * heard.mixture()}), 0));
  const Signal speech = harness.finish();
  ASSERT_EQ(speech.size(), heard.speech.size());
  EXPECT_LT(rms_of(speech + -1.0F * heard.speech), rms_of(heard.background) / 2);
  EXPECT_EQ(rms_of(part(speech, 0.5, 1.3)), 0);
  EXPECT_TRUE(marked_speech(harness).at(samples_in(2)));
}

TEST(IcaSep, TheBareBranchesAddUpToTheInput) {
  const Signal sum = through(
      "icasep name=s scrub=false s.background ! m.background s.speech ! m.speech audiomix-bi "
      "name=m",
      talk());
  EXPECT_LT(rms_of(sum + -1.0F * talk()), 1e-7);
}

TEST(IcaSep, AnUpstreamMetaOnlyAddsSpeech) {
  Harness harness(icasep_pad("background"));
  const Signal input = talk();
  for (std::size_t first = 0; first + kPacket <= input.size(); first += kPacket) {
    Ref<GstBuffer> buffer = make_buffer(std::span(input).subspan(first, kPacket), time_of(first));
    const bool claimed = first >= samples_in(0.6) && first < samples_in(0.8);
    gst::add_speech_meta(buffer.get(),
                         gst::SpeechMark{claimed ? Activity::kSpeech : Activity::kNoSpeech, 0});
    harness.push(std::move(buffer));
  }
  const Signal output = harness.finish();
  const std::vector<bool> marked = marked_speech(harness);
  EXPECT_TRUE(marked.at(samples_in(0.7)) && !marked.at(samples_in(1)) && marked.at(samples_in(2)));
  EXPECT_FALSE(part(output, 0.6, 0.8) == part(input, 0.6, 0.8));
  EXPECT_LT(share_through(part(input, 1.7, 4.3), part(output, 1.7, 4.3)), 0.2);
}

TEST(IcaSep, EachPadIsAStreamOfItsOwnInOneGroup) {
  Harness harness(icasep_pad("background"), raw_caps("S16LE", 8000, 4));
  g_autoptr(GstElement) separator = gst_bin_get_by_name(GST_BIN(harness.element()), "s");
  GstEvent* start = gst_event_new_stream_start("camera");
  gst_event_set_group_id(start, 77);
  harness.push(start);
  for (const auto& [name, channels] : {std::pair{"background", 4}, {"speech", 1}}) {
    g_autoptr(GstPad) pad = gst_element_get_static_pad(separator, name);
    g_autofree gchar* id = gst_pad_get_stream_id(pad);
    EXPECT_EQ(id, std::string("camera/") + name);
    guint group = 0;
    gst_event_parse_group_id(
        Ref<GstEvent>(gst_pad_get_sticky_event(pad, GST_EVENT_STREAM_START, 0)).get(), &group);
    EXPECT_EQ(group, 77);
    EXPECT_EQ(gst::parse_caps(Ref<GstCaps>(gst_pad_get_current_caps(pad)).get())->audio,
              (AudioFormat{8000, channels}));
  }
}

TEST(ComposedLine, HidesSpeechInOneBufferOfAnyLength) {
  const Scene heard = scene(0, 10);
  const Signal input = padded(heard.mixture(), 0, samples_in(30));
  Harness harness(std::string("vad ! ") + kComposed);
  harness.push(input, 0, input.size());
  expect_hidden(padded(heard.speech, 0, samples_in(30)), harness.finish());
}

TEST(ComposedLine, OneSeekGoesUpstreamOnce) {
  Harness harness(kComposed);
  gst_harness_push_upstream_event(
      harness.get(), gst_event_new_seek(1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
                                        0, GST_SEEK_TYPE_NONE, 0));
  int seeks = 0;
  while (const Ref<GstEvent> event{gst_harness_try_pull_upstream_event(harness.get())}) {
    seeks += GST_EVENT_TYPE(event.get()) == GST_EVENT_SEEK ? 1 : 0;
  }
  EXPECT_EQ(seeks, 1);
}

}  // namespace
}  // namespace speechprivacy::test
