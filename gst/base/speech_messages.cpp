#include "base/speech_messages.h"

#include <utility>

namespace speechprivacy::gst {

void SpeechMessages::note(std::uint64_t position, bool speech) {
  if (std::exchange(speech_, speech) != speech) {
    changes_.push_back({position, speech});
  }
}

void SpeechMessages::post(const Timeline& timeline, const GstSegment& segment) {
  for (const auto& [position, speech] : std::exchange(changes_, {})) {
    const GstClockTime time = timeline.time_of(position, !speech);
    // A segment in another format, as from a raw file, leaves the timestamp as the only clock.
    GstClockTime stream_time = time;
    GstClockTime running_time = time;
    if (segment.format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID(time)) {
      // Buffers may overhang their segment, and outside it there is no running time.
      const GstClockTime within = CLAMP(time, segment.start, segment.stop);
      stream_time = gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, within);
      running_time = gst_segment_to_running_time(&segment, GST_FORMAT_TIME, within);
    }
    GstStructure* fields = gst_structure_new(
        speech ? "speech-start" : "speech-end", "timestamp", G_TYPE_UINT64, time, "stream-time",
        G_TYPE_UINT64, stream_time, "running-time", G_TYPE_UINT64, running_time, nullptr);
    if (speech) {
      started_ = time;
    } else {
      const bool known = GST_CLOCK_TIME_IS_VALID(time) && started_ <= time;
      gst_structure_set(fields, "duration", G_TYPE_UINT64,
                        known ? time - started_ : GST_CLOCK_TIME_NONE, nullptr);
    }
    gst_element_post_message(element_, gst_message_new_element(GST_OBJECT_CAST(element_), fields));
  }
}

void SpeechMessages::finish(const Timeline& timeline, const GstSegment& segment) {
  note(timeline.samples_in(), false);
  post(timeline, segment);
}

}  // namespace speechprivacy::gst
