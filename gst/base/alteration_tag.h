#pragma once

#include <gst/gst.h>

#include "base/handles.h"

namespace speechprivacy::gst {

// Keeps a note in the stream's comment tag, beside upstream's tags, so that a recording says that
// it was altered. Notes are static strings; a null note adds nothing.
class AlterationTag {
 public:
  // The event to send in place of upstream's tag event.
  Ref<GstEvent> annotate(Ref<GstEvent> upstream, const char* note);

  // The event that announces `note`, or null if downstream already has it.
  Ref<GstEvent> announce(const char* note);

 private:
  Ref<GstTagList> upstream_tags_;
  const char* announced_note_ = nullptr;
};

}  // namespace speechprivacy::gst
