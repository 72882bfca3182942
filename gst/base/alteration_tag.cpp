#include "base/alteration_tag.h"

namespace speechprivacy::gst {

Ref<GstEvent> AlterationTag::annotate(Ref<GstEvent> upstream, const char* note) {
  GstTagList* tags = nullptr;
  gst_event_parse_tag(upstream.get(), &tags);
  // Each stream tag event replaces the last, so every one has to carry the note.
  if (note == nullptr || gst_tag_list_get_scope(tags) != GST_TAG_SCOPE_STREAM) {
    return upstream;
  }
  upstream_tags_.reset(gst_tag_list_ref(tags));
  announced_note_ = nullptr;
  return announce(note);
}

Ref<GstEvent> AlterationTag::announce(const char* note) {
  if (note == nullptr || note == announced_note_) {
    return nullptr;
  }
  announced_note_ = note;
  GstTagList* tags =
      upstream_tags_ ? gst_tag_list_copy(upstream_tags_.get()) : gst_tag_list_new_empty();
  // First, since some muxers write only one comment.
  gst_tag_list_add(tags, GST_TAG_MERGE_PREPEND, GST_TAG_COMMENT, note, nullptr);
  return Ref<GstEvent>(gst_event_new_tag(tags));
}

}  // namespace speechprivacy::gst
