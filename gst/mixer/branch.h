#pragma once

#include <gst/gst.h>

#include <cstddef>
#include <deque>
#include <optional>
#include <vector>

#include "base/handles.h"
#include "base/stream_format.h"

namespace speechprivacy::gst {

// Samples of one buffer or GAP event, or any other event, which has none.
struct Slice {
  // Both are null for the silence after a branch has ended.
  Ref<GstBuffer> buffer;
  Ref<GstEvent> event;
  StreamFormat format;
  std::size_t first = 0;
  // Of the whole buffer or gap.
  std::size_t total_samples = 0;
};

// What one of the mixer's sink pads has delivered and the other has not yet matched. A gap counts
// as the samples that it lasts.
class Branch {
 public:
  static constexpr GstClockTime kMostHeld = 10 * GST_SECOND;

  // Only the branch that `leads` keeps its events for the output.
  explicit Branch(bool leads) : leads_(leads) {}

  // Both throw std::invalid_argument for audio or caps that cannot be read.
  void add(Ref<GstBuffer> buffer);
  void add(Ref<GstEvent> event);

  bool empty() const { return items_.empty(); }
  bool full() const { return held_ >= kMostHeld || crowded(); }
  bool crowded() const { return items_.size() >= kMostItems; }
  // EOS has arrived. What came before it may still be here.
  bool ended() const { return ended_; }

  // Of the first item, which is either an event or samples.
  GstEvent* next_event() const {
    return empty() || next_samples() > 0 ? nullptr : items_.front().event.get();
  }
  std::size_t next_samples() const {
    return empty() ? 0 : items_.front().total_samples - items_.front().first;
  }

  // No samples, for an event.
  Slice take(std::size_t samples);

  // Drops all that is held, and returns the events that outlive a flush.
  std::vector<Ref<GstEvent>> flush();

 private:
  // Events and tiny buffers take memory too.
  static constexpr std::size_t kMostItems = 250'000;

  void hold(Slice slice);

  bool leads_;
  std::deque<Slice> items_;
  std::optional<StreamFormat> format_;
  GstClockTime held_ = 0;
  bool ended_ = false;
};

}  // namespace speechprivacy::gst
