#include "base/speech_messages.h"

#include <utility>

#include "base/timed_message.h"

namespace speechprivacy::gst {

void SpeechMessages::note(std::uint64_t position, bool speech) {
  if (std::exchange(speech_, speech) != speech) {
    changes_.push_back({position, speech});
  }
}

void SpeechMessages::post(const Timeline& timeline, const GstSegment& segment) {
  for (const auto& [position, speech] : std::exchange(changes_, {})) {
    const GstClockTime time = timeline.time_of(position, !speech);
    GstStructure* fields = timed_fields(speech ? "speech-start" : "speech-end", time, segment);
    if (speech) {
      started_ = time;
    } else {
      const bool known = GST_CLOCK_TIME_IS_VALID(time) && started_ <= time;
      gst_structure_set(fields, "duration", G_TYPE_UINT64,
                        known ? time - started_ : GST_CLOCK_TIME_NONE, nullptr);
    }
    post_element_message(element_, fields);
  }
}

void SpeechMessages::finish(const Timeline& timeline, const GstSegment& segment) {
  note(timeline.samples_in(), false);
  post(timeline, segment);
}

}  // namespace speechprivacy::gst
