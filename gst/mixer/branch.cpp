#include "mixer/branch.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/pads.h"

namespace speechprivacy::gst {
namespace {

// A gap of any length costs no memory, so it counts only as an item.
GstClockTime weight_of(const Slice& slice) {
  return slice.buffer ? slice.format.duration_of(slice.total_samples - slice.first) : 0;
}

}  // namespace

void Branch::add(Ref<GstBuffer> buffer) {
  if (!format_) {
    throw std::invalid_argument("audio arrived without supported caps");
  }
  if (const std::size_t samples = format_->whole_samples_in(buffer.get()); samples > 0) {
    hold({.buffer = std::move(buffer),
          .event = nullptr,
          .format = *format_,
          .total_samples = samples});
  }
}

void Branch::add(Ref<GstEvent> event) {
  std::size_t samples = 0;
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_CAPS) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event.get(), &caps);
    format_ = parse_caps(caps);
    if (!format_) {
      throw std::invalid_argument("the caps are not supported");
    }
  } else if (GST_EVENT_TYPE(event.get()) == GST_EVENT_GAP && format_) {
    GstClockTime duration = 0;
    gst_event_parse_gap(event.get(), nullptr, &duration);
    samples = GST_CLOCK_TIME_IS_VALID(duration) ? format_->samples_in(duration) : 0;
  }
  ended_ = GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS;
  if (leads_ || samples > 0) {
    hold({.buffer = nullptr,
          .event = std::move(event),
          .format = format_.value_or(StreamFormat{}),
          .total_samples = samples});
  }
}

void Branch::hold(Slice slice) {
  held_ += weight_of(slice);
  items_.push_back(std::move(slice));
}

Slice Branch::take(std::size_t samples) {
  Slice& item = items_.front();
  held_ -= weight_of(item);
  if (samples == next_samples()) {
    Slice last = std::move(item);
    items_.pop_front();
    return last;
  }
  item.first += samples;
  held_ += weight_of(item);
  return {.buffer = Ref<GstBuffer>(item.buffer ? gst_buffer_ref(item.buffer.get()) : nullptr),
          .event = Ref<GstEvent>(item.event ? gst_event_ref(item.event.get()) : nullptr),
          .format = item.format,
          .first = item.first - samples,
          .total_samples = item.total_samples};
}

std::vector<Ref<GstEvent>> Branch::flush() {
  std::vector<Ref<GstEvent>> sticky;
  for (Slice& item : std::exchange(items_, {})) {
    if (item.event && outlives_flush(item.event.get())) {
      sticky.push_back(std::move(item.event));
    }
  }
  held_ = 0;
  ended_ = false;
  return sticky;
}

}  // namespace speechprivacy::gst
