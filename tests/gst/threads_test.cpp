// Properties, queries, states and seeks from other threads than the streaming ones. The choices are
// seeded but their timing is not, so scripts/test-threads.sh runs this, and not every build.

#include <gtest/gtest.h>

#include <array>
#include <thread>

#include "gst/random_properties.h"

namespace speechprivacy::test {
namespace {

std::vector<Line> lines() {
  std::vector<Line> all = kEveryElement;
  all.push_back({"BranchesInThreads",
                 "vad ! icasep name=s s.background ! queue ! m.background s.speech ! queue ! "
                 "voiceanon ! m.speech audiomix-bi name=m"});
  return all;
}

// If a pipeline stops while its first events are under way, GStreamer's own elements can refuse
// them, and the source reports that. It happens without ours, which post their own errors.
bool is_stop_during_start(GstMessage* message) {
  const GstStructure* details = nullptr;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error_details(message, &details);
  }
  int flow = GST_FLOW_OK;
  return details != nullptr && gst_structure_get_int(details, "flow-return", &flow) &&
         flow == GST_FLOW_ERROR && g_str_equal(GST_MESSAGE_SRC_NAME(message), "source");
}

std::string text_of(GstMessage* message) {
  g_autofree gchar* text = gst_info_strdup_printf("%" GST_PTR_FORMAT, message);
  return text;
}

class Threads : public testing::TestWithParam<Line> {};

TEST_P(Threads, APipelineSurvivesAHostThatChangesEverything) {
  const std::string line = "audiotestsrc name=source wave=pink-noise samplesperbuffer=500 ! " +
                           raw_caps("F32LE", kRate, 2) + " ! " + GetParam().description +
                           " ! fakesink";
  g_autoptr(GstElement) pipeline = gst_parse_launch(line.c_str(), nullptr);
  const RandomProperties properties(pipeline);
  const int seed = testing::UnitTest::GetInstance()->random_seed();
  const auto ended = GstMessageType(GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  {
    const std::jthread meddler([&](const std::stop_token& stop) {
      for (std::mt19937 random(seed); !stop.stop_requested(); g_usleep(200)) {
        properties.touch_one(random);
        gst_element_query(pipeline, Ref<GstQuery>(gst_query_new_latency()).get());
      }
    });
    std::mt19937 random(seed);
    for (int turn = 0; turn < 60; ++turn) {
      constexpr std::array kStates{GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_PLAYING,
                                   GST_STATE_PLAYING};
      const GstState state = kStates.at(random() % kStates.size());
      ASSERT_NE(gst_element_set_state(pipeline, state), GST_STATE_CHANGE_FAILURE) << seed;
      g_usleep(random() % 20'000);
      // GStreamer's own sources take a seek only once they have started.
      if (state != GST_STATE_READY && random() % 3 == 0) {
        ASSERT_EQ(gst_element_get_state(pipeline, nullptr, nullptr, 120 * GST_SECOND),
                  GST_STATE_CHANGE_SUCCESS)
            << seed;
        EXPECT_TRUE(gst_element_seek_simple(pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
      }
    }
  }
  gst_element_set_state(pipeline, GST_STATE_READY);
  while (const Ref<GstMessage> early{gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), ended)}) {
    EXPECT_TRUE(is_stop_during_start(early.get())) << seed << ": " << text_of(early.get());
  }
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_object_set(source, "num-buffers", 20, nullptr);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  const Ref<GstMessage> end(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), 120 * GST_SECOND, ended));
  gst_element_set_state(pipeline, GST_STATE_NULL);
  ASSERT_TRUE(end) << seed;
  EXPECT_EQ(GST_MESSAGE_TYPE(end.get()), GST_MESSAGE_EOS) << seed << ": " << text_of(end.get());
}

INSTANTIATE_TEST_SUITE_P(Elements, Threads, testing::ValuesIn(lines()),
                         [](const auto& line) { return line.param.name; });

}  // namespace
}  // namespace speechprivacy::test
