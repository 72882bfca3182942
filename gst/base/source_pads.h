#pragma once

#include <gst/base/gstflowcombiner.h>
#include <gst/gst.h>

#include <atomic>
#include <memory>

#include "base/handles.h"

namespace speechprivacy::gst {

// The source side of a filter: the pad `src`, or for a separator `background` and `speech`. The
// main pad has the input's caps, and `speech` has them in mono. Either may stay unlinked.
class SourcePads {
 public:
  static void add_templates(GstElementClass* element_class, bool separator);

  // Makes the pads that the element's class has templates for.
  SourcePads(GstElement* element, GstPad* sink_pad);

  bool has_speech() const { return speech_ != nullptr; }

  // Added to upstream's in answer to a latency query.
  void set_latency(GstClockTime latency) { latency_ = latency; }

  // Each returns the flow of all pads together.
  GstFlowReturn push_main(Ref<GstBuffer> buffer) { return push(main_, std::move(buffer)); }
  GstFlowReturn push_speech(Ref<GstBuffer> buffer) { return push(speech_, std::move(buffer)); }

  // To every pad. True if any takes it.
  bool push_event(Ref<GstEvent> event);

  // A caps query on the sink pad.
  void answer_sink_caps(GstQuery* query) const;

  void reset_flow() { gst_flow_combiner_reset(flows_.get()); }

 private:
  GstPad* add_source(GstElement* element, const char* name);
  GstFlowReturn push(GstPad* pad, Ref<GstBuffer> buffer);
  Ref<GstEvent> adapted(GstEvent* event, GstPad* pad) const;
  bool answer(GstPad* pad, GstQuery* query) const;
  bool send_upstream(Ref<GstEvent> event);

  GstPad* sink_pad_;
  std::unique_ptr<GstFlowCombiner, decltype(&gst_flow_combiner_free)> flows_;
  GstPad* main_ = nullptr;
  GstPad* speech_ = nullptr;
  std::atomic<GstClockTime> latency_ = 0;
  std::atomic<guint32> last_seek_ = GST_SEQNUM_INVALID;
};

}  // namespace speechprivacy::gst
