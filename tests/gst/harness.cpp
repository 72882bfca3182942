#include "gst/harness.h"

#include <gtest/gtest.h>

#include <algorithm>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace speechprivacy::test {

std::string raw_caps(const std::string& format, int rate_hz, int channels) {
  return "audio/x-raw,layout=interleaved,format=" + format + ",rate=" + std::to_string(rate_hz) +
         ",channels=" + std::to_string(channels) + (channels > 2 ? ",channel-mask=(bitmask)0" : "");
}

Ref<GstBuffer> make_buffer(std::span<const float> samples, GstClockTime time) {
  Ref<GstBuffer> buffer(samples.empty()
                            ? gst_buffer_new()
                            : gst_buffer_new_memdup(samples.data(), samples.size_bytes()));
  GST_BUFFER_PTS(buffer.get()) = time;
  return buffer;
}

guint64 number_in(const GstStructure* fields, const char* name) {
  guint64 value = 0;
  EXPECT_TRUE(gst_structure_get_uint64(fields, name, &value)) << name;
  return value;
}

double seconds_in(const Ref<GstMessage>& message, const char* name) {
  return static_cast<double>(number_in(gst_message_get_structure(message.get()), name)) /
         GST_SECOND;
}

Harness::Harness(const std::string& description, const std::string& caps, const char* sink_pad)
    : bus_(gst_bus_new()) {
  GstElement* element = gst_parse_bin_from_description_full(
      description.c_str(), TRUE, nullptr, GST_PARSE_FLAG_NO_SINGLE_ELEMENT_BINS, nullptr);
  gst_object_ref_sink(element);
  if (g_autoptr(GstElement) last =
          GST_IS_BIN(element) ? gst_bin_get_by_name(GST_BIN(element), "last") : nullptr) {
    g_autoptr(GstPad) ghost = gst_element_get_static_pad(element, "src");
    g_autoptr(GstPad) target = gst_element_get_static_pad(last, "src");
    gst_ghost_pad_set_target(GST_GHOST_PAD(ghost), target);
  }
  gst_element_set_bus(element, bus_);
  harness_ = gst_harness_new_with_element(element, sink_pad, "src");
  gst_object_unref(element);
  gst_harness_set_drop_buffers(harness_, TRUE);

  const GstPadProbeCallback record = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
    auto& self = *static_cast<Harness*>(data);
    Item& item = self.items_.emplace_back();
    item.position = self.output_bytes_;
    if (GST_IS_BUFFER(info->data)) {
      item.buffer.reset(gst_buffer_ref(GST_PAD_PROBE_INFO_BUFFER(info)));
      self.output_bytes_ += gst_buffer_get_size(item.buffer.get());
    } else {
      item.event.reset(gst_event_ref(GST_PAD_PROBE_INFO_EVENT(info)));
    }
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(harness_->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, record, this, nullptr);
  if (!caps.empty()) {
    gst_harness_set_src_caps_str(harness_, caps.c_str());
  }
}

Harness::~Harness() {
  // Messages hold the element, and the harness insists on having its last reference.
  gst_bus_set_flushing(bus_, TRUE);
  gst_harness_teardown(harness_);
  gst_object_unref(bus_);
}

void Harness::push(const Signal& signal, GstClockTime time, std::size_t block) {
  for (std::size_t first = 0; first < signal.size(); first += block) {
    const auto part = std::span(signal).subspan(first, std::min(block, signal.size() - first));
    const GstClockTime start = GST_CLOCK_TIME_IS_VALID(time) ? time + time_of(first) : time;
    ASSERT_EQ(push(make_buffer(part, start)), GST_FLOW_OK);
  }
}

void Harness::push_segment(GstClockTime start, GstClockTime base) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = start;
  segment.base = base;
  EXPECT_TRUE(push(gst_event_new_segment(&segment)));
}

void Harness::flush() {
  EXPECT_TRUE(push(gst_event_new_flush_start()));
  EXPECT_TRUE(push(gst_event_new_flush_stop(TRUE)));
  push_segment();
}

Signal Harness::finish() {
  EXPECT_TRUE(push(gst_event_new_eos()));
  return output();
}

void Harness::forget() {
  items_.clear();
  output_bytes_ = 0;
  messages(GST_MESSAGE_ANY);
  while (const Ref<GstEvent> kept{gst_harness_try_pull_event(harness_)}) {
  }
}

std::vector<GstBuffer*> Harness::buffers() const {
  std::vector<GstBuffer*> buffers;
  for (const Item& item : items_) {
    if (item.buffer) {
      buffers.push_back(item.buffer.get());
    }
  }
  return buffers;
}

Signal Harness::output() const {
  Signal signal(output_bytes_ / sizeof(float));
  float* next = signal.data();
  for (GstBuffer* buffer : buffers()) {
    const std::size_t values = gst_buffer_get_size(buffer) / sizeof(float);
    gst_buffer_extract(buffer, 0, next, values * sizeof(float));
    next += values;
  }
  return signal;
}

std::vector<GstClockTime> Harness::output_times() const {
  std::vector<GstClockTime> times;
  for (GstBuffer* buffer : buffers()) {
    for (std::size_t i = 0; i < gst_buffer_get_size(buffer) / sizeof(float); ++i) {
      times.push_back(GST_BUFFER_PTS(buffer) + time_of(i));
    }
  }
  return times;
}

const Harness::Item* Harness::last_event(GstEventType type) const {
  const auto found = std::find_if(items_.rbegin(), items_.rend(), [&](const Item& item) {
    return item.event && GST_EVENT_TYPE(item.event.get()) == type;
  });
  return found == items_.rend() ? nullptr : &*found;
}

std::vector<Ref<GstMessage>> Harness::messages(GstMessageType types) {
  std::vector<Ref<GstMessage>> messages;
  while (GstMessage* message = gst_bus_pop_filtered(bus_, types)) {
    messages.emplace_back(message);
  }
  return messages;
}

std::string play(const std::string& description) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline == nullptr) {
    return error->message;
  }
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  const Ref<GstMessage> end(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), 60 * GST_SECOND,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (!end) {
    return "the pipeline hangs";
  }
  if (GST_MESSAGE_TYPE(end.get()) == GST_MESSAGE_EOS) {
    return "";
  }
  g_autofree gchar* details = nullptr;
  gst_message_parse_error(end.get(), &error, &details);
  return std::string(error->message) + " " + (details != nullptr ? details : "");
}

}  // namespace speechprivacy::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  {
#ifdef __SANITIZE_ADDRESS__
    // This loads every plugin on the machine, and some of them leak.
    const __lsan::ScopedDisabler not_ours;
#endif
    gst_init(nullptr, nullptr);
  }
  const int status = RUN_ALL_TESTS();
  // This is when the leaks tracer reports.
  gst_deinit();
  return status;
}
