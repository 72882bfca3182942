// icasep with several microphones: its methods, messages and template files.

#include <gtest/gtest.h>

#include <fstream>

#include "gst/harness.h"
#include "speechprivacy/separate/separator.h"
#include "support/arrays.h"
#include "support/processing.h"
#include "support/scratch.h"

namespace speechprivacy::test {
namespace {

class Unmixing : public testing::Test {
 protected:
  static Harness stereo(const std::string& properties) {
    return Harness(icasep_pad("background", properties), raw_caps("F32LE", kRate, 2));
  }

  // The fields of each message of that name, as text.
  std::vector<std::string> posted(const std::string& properties, const char* name) const {
    Harness harness = stereo(properties);
    harness.push(make_buffer(heard_.input, 10 * GST_SECOND));
    harness.finish();
    std::vector<std::string> texts;
    for (const Ref<GstMessage>& message : harness.messages(GST_MESSAGE_ELEMENT)) {
      if (gst_message_has_name(message.get(), name)) {
        g_autofree gchar* text = gst_structure_to_string(gst_message_get_structure(message.get()));
        texts.emplace_back(text);
      }
    }
    return texts;
  }

  std::string with_templates(const std::string& text) const {
    std::ofstream(folder_ / "noises.ini") << text;
    return "method=adaptive scrub=false templates=" + folder_ / "noises.ini";
  }

  static std::string failure_of(const std::string& properties, int channels = 2) {
    return play("audiotestsrc num-buffers=2 ! audio/x-raw,channels=" + std::to_string(channels) +
                " ! icasep " + properties + " ! fakesink");
  }

  const Scratch folder_;
  ArrayScene heard_ = switching(slice(scene(2, 0).speech, kRate, samples_in(2.6)),
                                white_noise(samples_in(1.6)), {samples_in(0.9)});
};

double number_after(const std::string& label, const std::string& text) {
  return std::stod(text.substr(text.find(label) + label.size()));
}

#define EXPECT_HAS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

TEST_F(Unmixing, EachMethodIsTheLibrarysAndReportsItsLatency) {
  int method = 0;
  for (const std::string name : {"auto", "mask", "iva", "fastica", "jade", "kernel", "adaptive"}) {
    const auto expected = make_separator({kRate, 2},
                                         {.method = static_cast<SeparatorMethod>(method++),
                                          .block_ms = 250,
                                          .contrast = Contrast::kCube},
                                         1);
    Harness harness = stereo("block-ms=250 contrast=cube method=" + name);
    harness.push(make_buffer(heard_.input, 0));
    const GstClockTime held = time_of((heard_.input.size() - harness.output().size()) / 2);
    EXPECT_EQ(gst_harness_query_latency(harness.get()), held) << name;
    EXPECT_TRUE(harness.finish() == run(*expected, heard_.input)) << name;
  }
}

TEST_F(Unmixing, AMethodForSeveralMicrophonesNamesMonoAsTheCause) {
  for (const std::string name : {"iva", "fastica", "jade", "kernel", "adaptive"}) {
    EXPECT_HAS(failure_of("method=" + name, 1), "the input is mono");
  }
  EXPECT_EQ(failure_of("mic-spacing=0.1", 1), "");
}

TEST_F(Unmixing, PostsTheNoiseAndWhereTheMixtureChanges) {
  EXPECT_HAS(posted("method=adaptive", "noise-type").at(0),
             "noise=(string)white, method=(string)kernel");
  const auto changes = posted("method=adaptive", "mixture-change");
  ASSERT_EQ(changes.size(), 1);
  EXPECT_NEAR(number_after("timestamp=(guint64)", changes[0]) / GST_SECOND, 10.9, 0.01);
}

TEST_F(Unmixing, PostsTheDirectionOnlyGivenTheSpacing) {
  heard_ = in_free_field(scene(2, 20), 4);
  EXPECT_NEAR(number_after("degrees=(double)", posted("mic-spacing=0.1", "direction").at(1)), -59,
              2);
  EXPECT_TRUE(posted("", "direction").empty());
}

TEST_F(Unmixing, ATemplateMadeFromAMessageWinsHoweverItIsSaved) {
  heard_ = switching(heard_.first.speech, ambience(samples_in(1.6), 1), {});
  const std::string measured = posted("method=adaptive", "noise-type").back();
  const std::size_t start = measured.find('"');
  const std::string levels = measured.substr(start, measured.rfind('"') + 1 - start);
  const std::string plain = "[fan]\nmethod=jade\nlevels-db=" + levels + "\n";
  std::string wide = "\xFF\xFE";
  for (const char letter : plain) {
    wide += {letter, '\0'};
  }
  for (const std::string& text :
       {plain, wide, "\xEF\xBB\xBF# ours\r\n[fan]\r\n method = JADE \r\nlevels-db = " + levels}) {
    EXPECT_HAS(posted(with_templates(text), "noise-type").back(),
               "noise=(string)fan, method=(string)jade");
  }
}

TEST_F(Unmixing, AFaultyTemplateFileIsRefusedWithItsCause) {
  const std::string start = "[fan]\nmethod=jade\nlevels-db=";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "from 1 to 64"},
           {"fan", "fan"},
           {"[fan]\nmethod=jade\n", "levels-db"},
           {"[fan]\nmethod=pca\n", "fastica, jade or kernel"},
           {"[fan]\nmetod=jade\n", "metod"},
           {"[f\xE4n]", "UTF-8"},
           {start + "1 2 3", "eight numbers"},
           {start + "1 2 3 4 5 6 7 8 9", "eight numbers"},
           {start + "1,5 2 3 4 5 6 7 8", "eight numbers"},
           {start + "nan 2 3 4 5 6 7 8", "eight numbers"},
           {std::string(70000, '#'), "64 kB"}}) {
    const std::string failure = failure_of(with_templates(text));
    EXPECT_HAS(failure, "noises.ini");
    EXPECT_HAS(failure, cause);
  }
  EXPECT_HAS(failure_of("templates=" + folder_ / "absent"), "no such file");
}

}  // namespace
}  // namespace speechprivacy::test
