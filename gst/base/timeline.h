#pragma once

#include <gst/gst.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "base/handles.h"
#include "base/speech_meta.h"
#include "base/stream_format.h"

namespace speechprivacy::gst {

// Remembers what belongs to the samples that an element holds back (times, flags, metas and the
// events between them) and puts it on the same samples when they come out. It keeps no audio, so
// upstream's pools never run dry.
class Timeline {
 public:
  // Goes downstream in this order: the events, then the buffer.
  struct Piece {
    std::vector<Ref<GstEvent>> events;
    Ref<GstBuffer> buffer;
    // For the caller to attach.
    std::optional<SpeechMark> mark;
  };

  explicit Timeline(const StreamFormat& format) : format_(format) {}

  std::size_t held_samples() const { return samples_in_ - samples_out_; }

  // Samples taken so far, which is the position of the next.
  std::uint64_t samples_in() const { return samples_in_; }

  // Notes an input buffer. One without a timestamp follows on from the one before.
  // Its speech meta is not carried: `mark` decides on that.
  void add(GstBuffer* input, std::size_t samples);

  // Notes a buffer with a timestamp that goes out as it is, while nothing is held.
  void pass(GstBuffer* buffer, std::size_t samples);

  // Sets the speech meta, or none, of the samples from `position` up to the next mark.
  void mark(std::uint64_t position, const std::optional<SpeechMark>& mark);

  // Holds an event until the samples before it are out.
  void add(Ref<GstEvent> event) { waiting_events_.push_back(std::move(event)); }

  // Forgets where the last buffer ended, for a new segment or after a gap.
  void set_next_time(GstClockTime time) { origin_ = {.position = samples_in_, .time = time}; }

  GstClockTime next_time() const { return time_from(origin_, samples_in_); }

  // The time of a held sample. Where the stream jumps, a position has two times: `as_end` picks
  // the one at which the sample before it ends.
  GstClockTime time_of(std::uint64_t position, bool as_end) const;

  // Cuts the next piece from `audio`, which holds the next samples out, and leaves the rest there.
  // Input buffers that follow on from each other and carry nothing else are not cut apart. A piece
  // ends where its mark's activity does.
  Piece take(Ref<GstBuffer>& audio);

  // The events that no held sample stands before.
  std::vector<Ref<GstEvent>> take_due_events();

  // Every event still held, for when the samples are dropped.
  std::vector<Ref<GstEvent>> take_all_events();

 private:
  struct Origin {
    std::uint64_t position = 0;
    GstClockTime time = GST_CLOCK_TIME_NONE;
  };

  // Samples that can go out in one buffer, from `origin.position` up to the next span.
  struct Span {
    Origin origin;
    guint64 offset = GST_BUFFER_OFFSET_NONE;
    guint flags = 0;
    // An empty buffer, where there are metas to carry.
    Ref<GstBuffer> metas;
    std::vector<Ref<GstEvent>> events_before;
  };

  struct Mark {
    std::uint64_t position = 0;
    std::optional<SpeechMark> mark;
  };

  std::optional<SpeechMark> take_mark(std::uint64_t& end);
  GstClockTime time_from(const Origin& origin, std::uint64_t position) const;
  bool continues_last_span(const Span& span) const;
  std::uint64_t end_of_first_span() const;

  StreamFormat format_;
  std::deque<Span> spans_;
  // The first is the one in force at the next sample out.
  std::deque<Mark> marks_{Mark{}};
  std::vector<Ref<GstEvent>> waiting_events_;
  Origin origin_;
  guint waiting_flags_ = GST_BUFFER_FLAG_DISCONT;
  std::uint64_t samples_in_ = 0;
  std::uint64_t samples_out_ = 0;
  GstClockTime end_time_out_ = GST_CLOCK_TIME_NONE;
};

}  // namespace speechprivacy::gst
