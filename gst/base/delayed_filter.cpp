#include "base/delayed_filter.h"

#include <array>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/element.h"

#define GST_CAT_DEFAULT speechprivacy_debug

namespace speechprivacy::gst {
namespace {

DelayedFilter& filter_of(GstPad* pad) {
  return *static_cast<DelayedFilter*>(gst_pad_get_element_private(pad));
}

GstPad* make_pad(GstElement* element, const char* name, DelayedFilter* filter) {
  GstPad* pad = gst_pad_new_from_template(gst_element_get_pad_template(element, name), name);
  gst_pad_set_element_private(pad, filter);
  GST_PAD_SET_PROXY_CAPS(pad);
  return pad;
}

// Zeroed, so that no mistake can send out what the memory held before.
Ref<GstBuffer> make_silence(std::size_t bytes) {
  Ref<GstBuffer> buffer(gst_buffer_new_allocate(nullptr, bytes, nullptr));
  if (!buffer) {
    throw std::bad_alloc();
  }
  gst_buffer_memset(buffer.get(), 0, 0, bytes);
  return buffer;
}

}  // namespace

GType on_error_type() {
  static constexpr std::array<GEnumValue, 3> kValues{{
      {static_cast<int>(OnError::kStop), "Post an error and stop", "stop"},
      {static_cast<int>(OnError::kSilence),
       "Post a warning and send silence, so that a recorder keeps its video", "silence"},
      {},
  }};
  return enum_type("GstSpeechPrivacyOnError", kValues.data());
}

void DelayedFilter::add_pad_templates(GstElementClass* element_class) {
  const Ref<GstCaps> caps = supported_caps();
  for (const auto& [name, direction] : {std::pair{"sink", GST_PAD_SINK}, {"src", GST_PAD_SRC}}) {
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps.get()));
  }
}

DelayedFilter::DelayedFilter(GstElement* element, GstClockTime expected_latency)
    : element_(element),
      sink_pad_(make_pad(element, "sink", this)),
      source_pad_(make_pad(element, "src", this)),
      latency_(expected_latency) {
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  gst_pad_set_chain_function(sink_pad_, [](GstPad* pad, GstObject*, GstBuffer* buffer) {
    DelayedFilter& filter = filter_of(pad);
    GstFlowReturn flow = GST_FLOW_OK;
    return filter.guarded([&] { flow = filter.chain(Ref<GstBuffer>(buffer)); })
               ? flow
               : filter.failure_flow_;
  });
  gst_pad_set_event_function(sink_pad_, [](GstPad* pad, GstObject*, GstEvent* event) -> gboolean {
    DelayedFilter& filter = filter_of(pad);
    bool handled = false;
    filter.guarded([&] { handled = filter.handle_event(Ref<GstEvent>(event)); });
    return handled;
  });
  gst_pad_set_query_function(sink_pad_,
                             [](GstPad* pad, GstObject* parent, GstQuery* query) -> gboolean {
                               // Input buffers end here, so downstream's pools and metas do not
                               // apply to them.
                               return GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION &&
                                      gst_pad_query_default(pad, parent, query);
                             });
  gst_pad_set_query_function(source_pad_,
                             [](GstPad* pad, GstObject* parent, GstQuery* query) -> gboolean {
                               return GST_QUERY_TYPE(query) == GST_QUERY_LATENCY
                                          ? filter_of(pad).answer_latency(query)
                                          : gst_pad_query_default(pad, parent, query);
                             });
  gst_element_add_pad(element, sink_pad_);
  gst_element_add_pad(element, source_pad_);
}

void DelayedFilter::stop() {
  end_stream();
  caps_.reset();
  tag_ = {};
  gst_segment_init(&segment_, GST_FORMAT_TIME);
}

// An exception that left a pad function would abort the host.
template <class Work>
bool DelayedFilter::guarded(Work work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    fail(error.what());
  } catch (...) {
    fail("unknown exception");
  }
  return false;
}

void DelayedFilter::fail(const char* cause) {
  ++errors_;
  if (stream_) {
    stream_->pcm.reset();
    stream_->processor.reset();
    stream_->failed_at = stream_->timeline.samples_in();
  }
  const OnError policy = [&] {
    const ObjectLock lock(element_);
    return on_error_;
  }();
  if (policy == OnError::kSilence) {
    GST_ELEMENT_WARNING(element_, STREAM, FAILED, ("Audio is silenced: %s", cause), (nullptr));
  } else {
    failure_flow_ = GST_FLOW_ERROR;
    GST_ELEMENT_ERROR(element_, STREAM, FAILED, ("Audio is stopped: %s", cause), (nullptr));
  }
}

void DelayedFilter::start_stream() {
  stream_ = std::make_shared<Stream>(format_);
  guarded([&] {
    stream_->processor = make_processor(format_.audio);
    stream_->pcm = std::make_unique<PcmStream>(*stream_->processor, format_.encoding);
    latency_ = format_.duration_of(stream_->processor->latency_samples());
  });
}

void DelayedFilter::end_stream() {
  if (const std::shared_ptr<Stream> ended = std::exchange(stream_, nullptr)) {
    guarded([&] { finish_segment(ended->timeline); });
  }
  failure_flow_ = GST_FLOW_OK;
}

void DelayedFilter::retry_if_due() {
  const std::uint64_t position = stream_->timeline.samples_in();
  const auto second = static_cast<std::uint64_t>(format_.audio.rate_hz);
  if (!stream_->pcm && failure_flow_ == GST_FLOW_OK && position >= stream_->failed_at + second) {
    const GstClockTime time = stream_->timeline.time_of(position, true);
    end_stream();
    start_stream();
    stream_->timeline.set_next_time(time);
  }
}

GstFlowReturn DelayedFilter::chain(Ref<GstBuffer> input) {
  if (!caps_) {
    GST_ELEMENT_ERROR(element_, CORE, NEGOTIATION, ("Audio arrived without supported caps"),
                      (nullptr));
    return GST_FLOW_NOT_NEGOTIATED;
  }
  if (!stream_) {
    start_stream();
  }
  retry_if_due();
  const std::shared_ptr<Stream> stream = stream_;
  const GstFlowReturn flow = GST_BUFFER_IS_DISCONT(input.get()) ? drain() : failure_flow_;
  if (flow != GST_FLOW_OK) {
    return flow;
  }
  stream->timeline.add(input.get(), gst_buffer_get_size(input.get()) / format_.sample_bytes());
  Ref<GstBuffer> output;
  if (stream->pcm) {
    guarded([&] { output = process(*stream, input.get()); });
  }
  // Without a processor, a drain sends all that is held as silence.
  return stream->pcm ? push(*stream, std::move(output)) : drain();
}

Ref<GstBuffer> DelayedFilter::process(Stream& stream, GstBuffer* input) {
  const std::size_t bytes = gst_buffer_get_size(input);
  if (bytes % format_.sample_bytes() != 0) {
    throw std::invalid_argument("a buffer of " + std::to_string(bytes) +
                                " bytes does not hold whole samples of " +
                                std::to_string(format_.sample_bytes()) + " bytes");
  }
  if (bytes == 0) {
    return nullptr;
  }
  prepare(*stream.processor);
  // The content of a buffer flagged as a gap stands for silence, whatever it is.
  const Ref<GstBuffer> gap =
      GST_BUFFER_FLAG_IS_SET(input, GST_BUFFER_FLAG_GAP) ? make_silence(bytes) : nullptr;
  Ref<GstBuffer> output = make_silence(bytes);
  const std::size_t samples =
      stream.pcm->process(Mapping(gap ? gap.get() : input, GST_MAP_READ).bytes(),
                          Mapping(output.get(), GST_MAP_WRITE).bytes());
  gst_buffer_set_size(output.get(), static_cast<gssize>(samples * format_.sample_bytes()));
  report(stream.timeline);
  return output;
}

GstFlowReturn DelayedFilter::drain() {
  const std::shared_ptr<Stream> stream = stream_;
  if (!stream || stream->timeline.held_samples() == 0) {
    return failure_flow_;
  }
  const std::size_t bytes = stream->timeline.held_samples() * format_.sample_bytes();
  Ref<GstBuffer> output = make_silence(bytes);
  const bool drained = stream->pcm && guarded([&] {
                         stream->pcm->drain(Mapping(output.get(), GST_MAP_WRITE).bytes());
                         report(stream->timeline);
                       });
  if (failure_flow_ != GST_FLOW_OK) {
    return failure_flow_;
  }
  return push(*stream, drained ? std::move(output) : make_silence(bytes));
}

GstFlowReturn DelayedFilter::push(Stream& stream, Ref<GstBuffer> audio) {
  GstFlowReturn flow = GST_FLOW_OK;
  while (audio && gst_buffer_get_size(audio.get()) > 0 && &stream == stream_.get()) {
    // The timeline must stay level with the processor even when downstream refuses.
    Timeline::Piece piece = stream.timeline.take(audio);
    forward(std::move(piece.events));
    if (flow == GST_FLOW_OK) {
      if (Ref<GstEvent> tags = tag_.announce(note())) {
        gst_pad_push_event(source_pad_, tags.release());
      }
      flow = gst_pad_push(source_pad_, piece.buffer.release());
    }
  }
  forward(stream.timeline.take_due_events());
  return flow;
}

bool DelayedFilter::handle_event(Ref<GstEvent> event) {
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_CAPS:
      return handle_caps(std::move(event));
    case GST_EVENT_FLUSH_STOP: {
      auto held = stream_ ? stream_->timeline.take_all_events() : std::vector<Ref<GstEvent>>();
      end_stream();
      const bool forwarded = forward(std::move(event));
      // Sticky events outlive a flush, and upstream will not send them again.
      std::erase_if(held, [](const auto& each) { return !GST_EVENT_IS_STICKY(each.get()); });
      for (Ref<GstEvent>& sticky : held) {
        forward(std::move(sticky));
      }
      return forwarded;
    }
    case GST_EVENT_STREAM_START:
    case GST_EVENT_EOS:
    case GST_EVENT_STREAM_GROUP_DONE:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_GAP:
      return drain_before(std::move(event));
    default:
      if (GST_EVENT_IS_SERIALIZED(event.get()) && stream_ && stream_->timeline.held_samples() > 0) {
        stream_->timeline.add(std::move(event));
        return true;
      }
      return forward(std::move(event));
  }
}

bool DelayedFilter::drain_before(Ref<GstEvent> event) {
  const GstFlowReturn flow = drain();
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_STREAM_START:
      tag_ = {};
      end_stream();
      break;
    case GST_EVENT_EOS:
      // Elsewhere the next buffer carries a refusal upstream, but none follows here.
      if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED) {
        GST_ELEMENT_FLOW_ERROR(element_, flow);
      }
      end_stream();
      break;
    case GST_EVENT_SEGMENT:
      if (const std::shared_ptr<Stream> stream = stream_) {
        finish_segment(stream->timeline);
        stream->timeline.set_next_time(GST_CLOCK_TIME_NONE);
      }
      gst_event_copy_segment(event.get(), &segment_);
      break;
    case GST_EVENT_GAP:
      if (stream_) {
        GstClockTime start = 0;
        GstClockTime duration = 0;
        gst_event_parse_gap(event.get(), &start, &duration);
        stream_->timeline.set_next_time(start + (GST_CLOCK_TIME_IS_VALID(duration) ? duration : 0));
      }
      break;
    default:
      break;
  }
  return forward(std::move(event));
}

bool DelayedFilter::handle_caps(Ref<GstEvent> event) {
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event.get(), &caps);
  if (caps_ && gst_caps_is_equal(caps, caps_.get())) {
    return true;
  }
  drain();
  end_stream();
  caps_.reset();
  const std::optional<StreamFormat> format = parse_caps(caps);
  if (!format) {
    GST_WARNING_OBJECT(element_, "unsupported caps %" GST_PTR_FORMAT, caps);
    return false;
  }
  caps_.reset(gst_caps_ref(caps));
  format_ = *format;
  start_stream();
  const bool accepted = forward(std::move(event));
  gst_element_post_message(element_, gst_message_new_latency(GST_OBJECT_CAST(element_)));
  return accepted;
}

bool DelayedFilter::answer_latency(GstQuery* query) {
  if (!gst_pad_peer_query(sink_pad_, query)) {
    return false;
  }
  gboolean live = FALSE;
  GstClockTime least = 0;
  GstClockTime most = 0;
  gst_query_parse_latency(query, &live, &least, &most);
  const GstClockTime own = latency_;
  gst_query_set_latency(query, live, least + own,
                        GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
  return true;
}

bool DelayedFilter::forward(Ref<GstEvent> event) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_TAG) {
    event = tag_.annotate(std::move(event), note());
  }
  return gst_pad_push_event(source_pad_, event.release());
}

void DelayedFilter::forward(std::vector<Ref<GstEvent>> events) {
  for (Ref<GstEvent>& event : events) {
    forward(std::move(event));
  }
}

}  // namespace speechprivacy::gst
