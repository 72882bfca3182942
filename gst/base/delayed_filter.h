#pragma once

#include <gst/gst.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/alteration_tag.h"
#include "base/element.h"
#include "base/handles.h"
#include "base/source_pads.h"
#include "base/stream_format.h"
#include "base/timeline.h"
#include "speechprivacy/detect/hop_report.h"
#include "speechprivacy/stream/pcm_stream.h"
#include "speechprivacy/stream/processor.h"

namespace speechprivacy::gst {

enum class OnError {
  // Post an error and stop the stream.
  kStop,
  // Post a warning and send silence, and try again after a second.
  kSilence,
};

GType on_error_type();

// The base of every element that runs one Processor from a sink pad to its source pads. It returns
// each sample at its own time, reports the latency, drains wherever the stream breaks, and keeps
// events in sequence. No input buffer is ever forwarded: output comes from the Processor or is
// silence.
//
// The hooks run in the streaming thread, and may throw.
class DelayedFilter {
 public:
  virtual ~DelayedFilter() = default;
  DelayedFilter(const DelayedFilter&) = delete;
  DelayedFilter& operator=(const DelayedFilter&) = delete;

  // A separator has the source pads `background` and `speech`.
  static void add_pad_templates(GstElementClass* element_class, bool separator = false);

  // Drops held audio and all that was learned.
  void stop();

 protected:
  // `expected_latency` is reported until caps give the exact figure.
  DelayedFilter(GstElement* element, GstClockTime expected_latency);

  // For each new format or stream, and after a flush.
  virtual std::unique_ptr<Processor> make_processor(const AudioFormat& format) = 0;

  // Before each input buffer.
  virtual void prepare(Processor& /*processor*/) {}

  // After each call to the processor, before its output goes downstream.
  virtual void report(const Timeline& /*timeline*/) {}

  // When a segment or the stream has ended. Held samples have been drained or dropped.
  virtual void finish_segment(const Timeline& /*timeline*/) {}

  // Text to add to the stream's comment tag, or null.
  virtual const char* note() { return nullptr; }

  // For a processor with a detector, to call from its observer: the output gets that verdict as its
  // speech meta, and not the input's.
  void mark_output(const HopReport& hop);
  virtual bool marks_output() const { return false; }

  GstElement* element() const { return element_; }
  const GstSegment& segment() const { return segment_; }
  guint64 errors() const { return errors_; }

  template <class T>
  static Property<T> on_error_property() {
    return field<T>(
        g_param_spec_enum("on-error", "On error", "What follows an internal failure",
                          on_error_type(), static_cast<int>(OnError::kStop), kLiveProperty),
        [](DelayedFilter& self) -> auto& { return self.on_error_; });
  }

 private:
  // Lasts until a flush, the end of the stream or the next format.
  struct Stream {
    explicit Stream(const StreamFormat& format) : timeline(format) {}

    Timeline timeline;
    // Both are null after a failure.
    std::unique_ptr<Processor> processor;
    std::unique_ptr<PcmStream> pcm;
    std::uint64_t failed_at = 0;
    bool input_was_marked = false;
  };

  struct Output {
    Ref<GstBuffer> main;
    // The same samples for a separator's other pad, or null.
    Ref<GstBuffer> speech;
  };

  GstFlowReturn chain(Ref<GstBuffer> input);
  bool handle_event(Ref<GstEvent> event);
  bool handle_caps(Ref<GstEvent> event);

  template <class Work>
  bool guarded(Work work);
  void fail(const char* cause);

  void start_stream();
  void end_stream();
  void retry_if_due();
  Output make_output(std::size_t samples) const;
  Output process(Stream& stream, GstBuffer* input);
  GstFlowReturn drain();
  bool drain_before(Ref<GstEvent> event);
  GstFlowReturn push(Stream& stream, Output output);
  GstFlowReturn push_piece(const Stream& stream, Ref<GstBuffer> piece, Ref<GstBuffer> speech);
  bool forward(Ref<GstEvent> event);
  void forward(std::vector<Ref<GstEvent>> events);

  GstElement* element_;
  GstPad* sink_pad_;
  SourcePads sources_;
  std::atomic<guint64> errors_ = 0;
  // Under the object lock.
  OnError on_error_ = OnError::kStop;

  // The rest belongs to the streaming thread.
  Ref<GstCaps> caps_;
  StreamFormat format_;
  GstSegment segment_{};
  // Shared, because a host may flush from within a push or a message that is still using it.
  std::shared_ptr<Stream> stream_;
  GstFlowReturn failure_flow_ = GST_FLOW_OK;
  AlterationTag tag_;
};

}  // namespace speechprivacy::gst
