#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "base/timeline.h"
#include "speechprivacy/separate/observers.h"

namespace speechprivacy::gst {

// Posts the element messages `direction`, `noise-type` and `mixture-change`.
class SeparatorMessages {
 public:
  // For a new separator. Posting waits for `post`, so that the host's handlers do not run inside
  // the signal path.
  SeparatorObservers observers();

  void post(GstElement* element, const Timeline& timeline, const GstSegment& segment);

 private:
  struct Waiting {
    const char* name;
    std::uint64_t position;
    std::function<void(GstStructure*)> add_fields;
  };

  std::vector<Waiting> waiting_;
};

}  // namespace speechprivacy::gst
