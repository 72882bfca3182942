#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <vector>

#include "base/timeline.h"

namespace speechprivacy::gst {

// Posts `speech-start` and `speech-end` element messages, always in pairs. Their guint64 fields
// are `timestamp`, `stream-time` and `running-time`; `speech-end` adds `duration`.
class SpeechMessages {
 public:
  explicit SpeechMessages(GstElement* element) : element_(element) {}

  // Notes whether the samples from `position` on are speech. Posting waits for `post`, so that
  // the host's handlers do not run inside the signal path.
  void note(std::uint64_t position, bool speech);

  bool speech() const { return speech_; }

  void post(const Timeline& timeline, const GstSegment& segment);

  // Ends any speech at the last sample taken.
  void finish(const Timeline& timeline, const GstSegment& segment);

 private:
  struct Change {
    std::uint64_t position;
    bool speech;
  };

  GstElement* element_;
  std::vector<Change> changes_;
  bool speech_ = false;
  GstClockTime started_ = GST_CLOCK_TIME_NONE;
};

}  // namespace speechprivacy::gst
