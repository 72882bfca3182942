#pragma once

#include <gst/gst.h>

#include <optional>

#include "speechprivacy/stream/activity.h"

namespace speechprivacy::gst {

// The content of a `SpeechPrivacyMeta`. That is a GstCustomMeta, so bindings can read its fields:
// `speech` and `doubt` (gboolean), and `probability` (gdouble).
struct SpeechMark {
  Activity activity = Activity::kNoSpeech;
  double probability = 0;

  void merge(const SpeechMark& other);
};

// Registers the meta with the first call.
const GstMetaInfo* speech_meta_info();

// Of all such metas on the buffer, since one that was joined from several may have several.
std::optional<SpeechMark> read_speech_meta(GstBuffer* buffer);

// Does nothing without a mark.
void add_speech_meta(GstBuffer* buffer, const std::optional<SpeechMark>& mark);

// For a buffer to which the sound of `added` was added: its meta must not deny the speech in that.
void merge_speech_meta(GstBuffer* buffer, GstBuffer* added);

}  // namespace speechprivacy::gst
