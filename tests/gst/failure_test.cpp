// A failure inside an element is posted, and lets no unprocessed audio out.

#include <gtest/gtest.h>

#include <stdexcept>

#include "base/delayed_filter.h"
#include "base/element.h"
#include "gst/harness.h"

// The element base logs to the plugin's category, and the plugin does not export it.
GST_DEBUG_CATEGORY(speechprivacy_debug);

namespace speechprivacy::test {
namespace {

enum class Stage { kMaking, kProcessing, kDraining };
Stage failing_stage = Stage::kMaking;

// The worst case: it has copied its input to the output by the time it throws.
class FailingProcessor : public Processor {
 public:
  explicit FailingProcessor(const AudioFormat& format) : format_(format) {
    fail_in(Stage::kMaking);
  }
  AudioFormat format() const override { return format_; }
  std::size_t latency_samples() const override { return kRate; }

  std::size_t process(std::span<const float> input, std::span<float> output,
                      std::span<float> /*speech*/) override {
    std::ranges::copy(input, output.begin());
    fail_in(Stage::kProcessing);
    return 0;
  }
  std::size_t drain(std::span<float> output, std::span<float> /*speech*/) override {
    std::ranges::fill(output, 1.0F);
    throw std::runtime_error("the cause");
  }

 private:
  static void fail_in(Stage stage) {
    if (stage == failing_stage) {
      throw std::runtime_error("the cause");
    }
  }

  AudioFormat format_;
};

struct FailingFilter : gst::DelayedFilter {
  static constexpr const char* kTypeName = "GstFailingFilter";

  explicit FailingFilter(GstElement* element) : DelayedFilter(element, 0) {}

  static void describe(GstElementClass* element_class) {
    gst_element_class_set_static_metadata(element_class, "Failing", "Filter", "Fails", "Tests");
    add_pad_templates(element_class);
  }
  static std::vector<gst::Property<FailingFilter>> properties() {
    return {on_error_property<FailingFilter>()};
  }
  std::unique_ptr<Processor> make_processor(const AudioFormat& format) override {
    return std::make_unique<FailingProcessor>(format);
  }
};

void expect_one_message(Harness& harness, GstMessageType type, const std::string& cause) {
  const auto messages =
      harness.messages(static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING));
  ASSERT_EQ(messages.size(), 1);
  ASSERT_EQ(GST_MESSAGE_TYPE(messages[0].get()), type);
  g_autoptr(GError) error = nullptr;
  (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning)(
      messages[0].get(), &error, nullptr);
  EXPECT_TRUE(std::string(error->message).contains(cause)) << error->message;
}

class Failure : public testing::TestWithParam<Stage> {
  void SetUp() override {
    GST_DEBUG_CATEGORY_INIT(speechprivacy_debug, "failing", 0, "Failure tests");
    gst_element_register(nullptr, "failing", GST_RANK_NONE, gst::ElementType<FailingFilter>::get());
    failing_stage = GetParam();
  }
};

TEST_P(Failure, StopsWithAnErrorAndNoAudio) {
  Harness harness("failing");
  const Signal input(kPacket, 0.5F);
  harness.push(make_buffer(input, 0));
  harness.push(gst_event_new_gap(time_of(kPacket), 0));
  EXPECT_EQ(harness.push(make_buffer(input, time_of(kPacket))), GST_FLOW_ERROR);
  EXPECT_TRUE(harness.finish().empty());
  expect_one_message(harness, GST_MESSAGE_ERROR, "the cause");
}

TEST_P(Failure, CanGoOnWithAWarningAndSilence) {
  Harness harness("failing on-error=silence");
  const Signal input(3 * kPacket, 0.5F);
  harness.push(input);
  harness.push(gst_event_new_gap(time_of(input.size()), 0));
  harness.push(input, time_of(input.size()));
  EXPECT_EQ(harness.finish(), Signal(2 * input.size()));
  EXPECT_EQ(harness.output_times().back(), time_of(2 * input.size() - 1));
  expect_one_message(harness, GST_MESSAGE_WARNING, "the cause");
}

INSTANTIATE_TEST_SUITE_P(Stages, Failure,
                         testing::Values(Stage::kMaking, Stage::kProcessing, Stage::kDraining));

TEST(BadBuffer, SilenceEndsAfterASecond) {
  Harness harness("speechprivacy on-error=silence");
  EXPECT_EQ(harness.push(Ref<GstBuffer>(gst_buffer_new_allocate(nullptr, 1, nullptr))),
            GST_FLOW_OK);
  const Signal input = ambience(samples_in(3), 0.01F);
  harness.push(input);
  const Signal output = harness.finish();
  EXPECT_EQ(rms_of(slice(output, 0, kRate)), 0);
  EXPECT_TRUE(slice(output, samples_in(2), samples_in(2.5)) ==
              slice(input, samples_in(2), samples_in(2.5)));
  expect_one_message(harness, GST_MESSAGE_WARNING, "whole samples");
}

TEST(BadBuffer, APartialSampleIsNamedAndAFlushRecovers) {
  Harness harness("speechprivacy");
  EXPECT_EQ(harness.push(Ref<GstBuffer>(gst_buffer_new_allocate(nullptr, 1001, nullptr))),
            GST_FLOW_ERROR);
  expect_one_message(harness, GST_MESSAGE_ERROR, "1001 bytes");
  harness.flush();
  harness.push(Signal(kRate));
  EXPECT_EQ(harness.finish().size(), kRate);
}

}  // namespace
}  // namespace speechprivacy::test
