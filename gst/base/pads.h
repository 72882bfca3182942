#pragma once

#include <gst/gst.h>

#include "base/stream_format.h"

namespace speechprivacy::gst {

inline void add_pad_template(GstElementClass* element_class, const char* name,
                             GstPadDirection direction, const Ref<GstCaps>& caps = supported_caps(),
                             GType pad_type = GST_TYPE_PAD) {
  gst_element_class_add_pad_template(
      element_class,
      gst_pad_template_new_with_gtype(name, direction, GST_PAD_ALWAYS, caps.get(), pad_type));
}

// Adds the pad that a template names. Its functions find `owner` with `owner_of`.
inline GstPad* add_pad(GstElement* element, const char* name, void* owner) {
  GstPad* pad = gst_pad_new_from_template(gst_element_get_pad_template(element, name), name);
  gst_pad_set_element_private(pad, owner);
  gst_element_add_pad(element, pad);
  return pad;
}

template <class Owner>
Owner& owner_of(GstPad* pad) {
  return *static_cast<Owner*>(gst_pad_get_element_private(pad));
}

inline bool is_flushing(GstPad* pad) {
  GST_OBJECT_LOCK(pad);
  const bool flushing = GST_PAD_IS_FLUSHING(pad);
  GST_OBJECT_UNLOCK(pad);
  return flushing;
}

// Adds `least` and `most` to an answered latency query.
inline void add_latency(GstQuery* query, GstClockTime least, GstClockTime most) {
  gboolean live = FALSE;
  GstClockTime upstream_least = 0;
  GstClockTime upstream_most = 0;
  gst_query_parse_latency(query, &live, &upstream_least, &upstream_most);
  gst_query_set_latency(
      query, live, upstream_least + least,
      GST_CLOCK_TIME_IS_VALID(upstream_most) ? upstream_most + most : upstream_most);
}

// Upstream will not send these again after a flush.
inline bool outlives_flush(GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  return GST_EVENT_IS_STICKY(event) && type != GST_EVENT_EOS && type != GST_EVENT_SEGMENT &&
         type != GST_EVENT_STREAM_GROUP_DONE;
}

// Elsewhere the next buffer carries a refusal upstream, but none follows the end of the stream.
inline void report_refusal_at_end(GstElement* element, GstFlowReturn flow) {
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED) {
    GST_ELEMENT_FLOW_ERROR(element, flow);
  }
}

}  // namespace speechprivacy::gst
