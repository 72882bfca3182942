#include "base/delayed_filter.h"

#include <array>
#include <exception>
#include <optional>
#include <utility>

#include "base/element.h"
#include "base/pads.h"

#define GST_CAT_DEFAULT speechprivacy_debug

namespace speechprivacy::gst {

GType on_error_type() {
  static constexpr std::array<GEnumValue, 3> kValues{{
      {std::to_underlying(OnError::kStop), "Post an error and stop", "stop"},
      {std::to_underlying(OnError::kSilence),
       "Post a warning and send silence, so that a recorder keeps its video", "silence"},
      {},
  }};
  return enum_type("GstSpeechPrivacyOnError", kValues.data());
}

void DelayedFilter::add_pad_templates(GstElementClass* element_class, bool separator) {
  add_pad_template(element_class, "sink", GST_PAD_SINK);
  SourcePads::add_templates(element_class, separator);
}

DelayedFilter::DelayedFilter(GstElement* element, GstClockTime expected_latency)
    : element_(element), sink_pad_(add_pad(element, "sink", this)), sources_(element, sink_pad_) {
  sources_.set_latency(expected_latency);
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  gst_pad_set_chain_function(sink_pad_, [](GstPad* pad, GstObject*, GstBuffer* buffer) {
    auto& filter = owner_of<DelayedFilter>(pad);
    GstFlowReturn flow = GST_FLOW_OK;
    return filter.guarded([&] { flow = filter.chain(Ref<GstBuffer>(buffer)); })
               ? flow
               : filter.failure_flow_;
  });
  gst_pad_set_event_function(sink_pad_, [](GstPad* pad, GstObject*, GstEvent* event) -> gboolean {
    auto& filter = owner_of<DelayedFilter>(pad);
    bool handled = false;
    filter.guarded([&] { handled = filter.handle_event(Ref<GstEvent>(event)); });
    return handled;
  });
  gst_pad_set_query_function(sink_pad_,
                             [](GstPad* pad, GstObject* parent, GstQuery* query) -> gboolean {
                               if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) {
                                 owner_of<DelayedFilter>(pad).sources_.answer_sink_caps(query);
                                 return TRUE;
                               }
                               // Input buffers end here, so downstream's pools and metas do not
                               // apply to them.
                               return GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION &&
                                      gst_pad_query_default(pad, parent, query);
                             });
}

void DelayedFilter::stop() {
  end_stream();
  caps_.reset();
  tag_ = {};
  sources_.reset_flow();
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
  if (locked_copy(element_, on_error_) == OnError::kSilence) {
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
    sources_.set_latency(format_.duration_of(stream_->processor->latency_samples()));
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
  const std::optional<SpeechMark> mark = read_speech_meta(input.get());
  stream->input_was_marked = stream->input_was_marked || mark;
  if (!marks_output() || !stream->pcm) {
    stream->timeline.mark(stream->timeline.samples_in(), mark);
  }
  stream->timeline.add(input.get(), gst_buffer_get_size(input.get()) / format_.sample_bytes());
  Output output;
  if (stream->pcm) {
    guarded([&] {
      stream->processor->mark(mark ? std::optional(mark->activity) : std::nullopt);
      output = process(*stream, input.get());
    });
  }
  // Without a processor, a drain sends all that is held as silence.
  return stream->pcm ? push(*stream, std::move(output)) : drain();
}

void DelayedFilter::mark_output(const HopReport& hop) {
  stream_->timeline.mark(hop.position, SpeechMark{hop.activity(), hop.speech_probability});
}

DelayedFilter::Output DelayedFilter::make_output(std::size_t samples) const {
  return {.main = make_silence(samples * format_.sample_bytes()),
          .speech = sources_.has_speech()
                        ? make_silence(samples * bytes_per_value(format_.encoding))
                        : nullptr};
}

DelayedFilter::Output DelayedFilter::process(Stream& stream, GstBuffer* input) {
  const std::size_t taken = format_.whole_samples_in(input);
  if (taken == 0) {
    return {};
  }
  prepare(*stream.processor);
  // The content of a buffer flagged as a gap stands for silence, whatever it is.
  const Ref<GstBuffer> gap = GST_BUFFER_FLAG_IS_SET(input, GST_BUFFER_FLAG_GAP)
                                 ? make_silence(taken * format_.sample_bytes())
                                 : nullptr;
  Output output = make_output(taken);
  const std::size_t written =
      stream.pcm->process(Mapping(gap ? gap.get() : input, GST_MAP_READ).bytes(),
                          Mapping(output.main.get(), GST_MAP_WRITE).bytes(),
                          Mapping(output.speech.get(), GST_MAP_WRITE).bytes());
  gst_buffer_set_size(output.main.get(), static_cast<gssize>(written * format_.sample_bytes()));
  report(stream.timeline);
  return output;
}

GstFlowReturn DelayedFilter::drain() {
  const std::shared_ptr<Stream> stream = stream_;
  if (!stream || stream->timeline.held_samples() == 0) {
    return failure_flow_;
  }
  const std::size_t held = stream->timeline.held_samples();
  Output output = make_output(held);
  const bool drained = stream->pcm && guarded([&] {
                         stream->pcm->drain(Mapping(output.main.get(), GST_MAP_WRITE).bytes(),
                                            Mapping(output.speech.get(), GST_MAP_WRITE).bytes());
                         report(stream->timeline);
                       });
  if (failure_flow_ != GST_FLOW_OK) {
    return failure_flow_;
  }
  return push(*stream, drained ? std::move(output) : make_output(held));
}

GstFlowReturn DelayedFilter::push(Stream& stream, Output output) {
  GstFlowReturn flow = GST_FLOW_OK;
  while (output.main && gst_buffer_get_size(output.main.get()) > 0 && &stream == stream_.get()) {
    // The timeline must stay level with the processor even when downstream refuses.
    Timeline::Piece piece = stream.timeline.take(output.main);
    Ref<GstBuffer> speech;
    if (output.speech) {
      speech = cut_front(output.speech,
                         gst_buffer_get_size(piece.buffer.get()) / format_.audio.channels);
      gst_buffer_copy_into(speech.get(), piece.buffer.get(), GST_BUFFER_COPY_METADATA, 0, -1);
      add_speech_meta(speech.get(), piece.mark);
    }
    // Metas are costly, so a separator's background has one only to keep upstream's.
    if (!speech || stream.input_was_marked) {
      add_speech_meta(piece.buffer.get(), piece.mark);
    }
    forward(std::move(piece.events));
    if (flow == GST_FLOW_OK) {
      flow = push_piece(stream, std::move(piece.buffer), std::move(speech));
    }
  }
  forward(stream.timeline.take_due_events());
  return flow;
}

// The two pads take turns, so that a mixer downstream never holds more than a piece.
GstFlowReturn DelayedFilter::push_piece(const Stream& stream, Ref<GstBuffer> piece,
                                        Ref<GstBuffer> speech) {
  if (Ref<GstEvent> tags = tag_.announce(note())) {
    sources_.push_event(std::move(tags));
  }
  const GstFlowReturn flow = sources_.push_main(std::move(piece));
  return speech && &stream == stream_.get() ? sources_.push_speech(std::move(speech)) : flow;
}

bool DelayedFilter::handle_event(Ref<GstEvent> event) {
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_CAPS:
      return handle_caps(std::move(event));
    case GST_EVENT_FLUSH_STOP: {
      auto held = stream_ ? stream_->timeline.take_all_events() : std::vector<Ref<GstEvent>>();
      end_stream();
      const bool forwarded = forward(std::move(event));
      std::erase_if(held, [](const auto& each) { return !outlives_flush(each.get()); });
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
      report_refusal_at_end(element_, flow);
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

bool DelayedFilter::forward(Ref<GstEvent> event) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_TAG) {
    event = tag_.annotate(std::move(event), note());
  }
  return sources_.push_event(std::move(event));
}

void DelayedFilter::forward(std::vector<Ref<GstEvent>> events) {
  for (Ref<GstEvent>& event : events) {
    forward(std::move(event));
  }
}

}  // namespace speechprivacy::gst
