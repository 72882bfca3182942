#pragma once

#include <gst/check/gstharness.h>

#include <cstddef>
#include <string>
#include <vector>

#include "base/handles.h"
#include "support/signals.h"

namespace speechprivacy::test {

using gst::Ref;

inline constexpr std::size_t kPacket = kRate / 50;

std::string raw_caps(const std::string& format = "F32LE", int rate_hz = kRate, int channels = 1);

inline GstClockTime time_of(std::size_t samples, int rate_hz = kRate) {
  return gst_util_uint64_scale_int_round(samples, GST_SECOND, rate_hz);
}

Ref<GstBuffer> make_buffer(std::span<const float> samples, GstClockTime time);

guint64 number_in(const GstStructure* fields, const char* name);
double seconds_in(const Ref<GstMessage>& message, const char* name);

// icasep with its other pad unlinked.
inline std::string icasep_pad(const std::string& pad, const std::string& properties = "") {
  return "icasep name=s seed=1 " + properties + " s." + pad + " ! identity name=last";
}

inline constexpr const char* kComposed =
    "icasep name=s seed=1 s.background ! m.background s.speech ! revmask seed=1 ! m.speech "
    "audiomix-bi name=m";

// A GstHarness around a launch line, with a bus and a record of all that comes out, in order.
// Where a line leaves several source pads unlinked, the output is that of the element `last`.
class Harness {
 public:
  // Either a buffer or an event.
  struct Item {
    Ref<GstBuffer> buffer;
    Ref<GstEvent> event;
    // Bytes that came out before it.
    std::size_t position = 0;
  };

  explicit Harness(const std::string& description, const std::string& caps = raw_caps(),
                   const char* sink_pad = "sink");
  ~Harness();
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;

  GstHarness* get() const { return harness_; }
  GstElement* element() const { return harness_->element; }

  GstFlowReturn push(Ref<GstBuffer> buffer) { return gst_harness_push(harness_, buffer.release()); }
  bool push(GstEvent* event) { return gst_harness_push_event(harness_, event); }
  // Mono F32 at `kRate`, in buffers of `block` samples. Expects each to be accepted.
  void push(const Signal& signal, GstClockTime time = 0, std::size_t block = kPacket);
  void push_segment(GstClockTime start = 0, GstClockTime base = 0);
  void flush();

  // Sends EOS, and returns everything that came out, as F32.
  Signal finish();

  // Drops the record and the messages.
  void forget();

  const std::vector<Item>& items() const { return items_; }
  std::vector<GstBuffer*> buffers() const;
  std::size_t output_bytes() const { return output_bytes_; }
  Signal output() const;
  // The time of each F32 mono sample that came out.
  std::vector<GstClockTime> output_times() const;
  // The last event of that type, or null.
  const Item* last_event(GstEventType type) const;

  // Takes all messages off the bus and returns those of the given types.
  std::vector<Ref<GstMessage>> messages(GstMessageType types);

 private:
  GstHarness* harness_;
  GstBus* bus_;
  std::vector<Item> items_;
  std::size_t output_bytes_ = 0;
};

// Plays a pipeline until it ends. Returns an empty string for EOS, else what went wrong.
std::string play(const std::string& description);

}  // namespace speechprivacy::test
