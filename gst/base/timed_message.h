#pragma once

#include <gst/gst.h>

namespace speechprivacy::gst {

// The start of an element message: guint64 `timestamp`, `stream-time` and `running-time`.
inline GstStructure* timed_fields(const char* name, GstClockTime time, const GstSegment& segment) {
  // A segment in another format, as from a raw file, leaves the timestamp as the only clock.
  GstClockTime stream_time = time;
  GstClockTime running_time = time;
  if (segment.format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID(time)) {
    // Buffers may overhang their segment, and outside it there is no running time.
    const GstClockTime within = CLAMP(time, segment.start, segment.stop);
    stream_time = gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, within);
    running_time = gst_segment_to_running_time(&segment, GST_FORMAT_TIME, within);
  }
  return gst_structure_new(name, "timestamp", G_TYPE_UINT64, time, "stream-time", G_TYPE_UINT64,
                           stream_time, "running-time", G_TYPE_UINT64, running_time, nullptr);
}

inline void post_element_message(GstElement* element, GstStructure* fields) {
  gst_element_post_message(element, gst_message_new_element(GST_OBJECT_CAST(element), fields));
}

}  // namespace speechprivacy::gst
