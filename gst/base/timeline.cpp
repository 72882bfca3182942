#include "base/timeline.h"

#include <gst/audio/audio.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <utility>

namespace speechprivacy::gst {
namespace {

// These describe the start of a buffer. GAP is not carried: the output may hold a tail or a fill.
constexpr guint kCarriedFlags =
    GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC | GST_BUFFER_FLAG_MARKER;

// Timestamps worked out from a sample count differ by this much through rounding alone.
constexpr GstClockTimeDiff kRoundingNs = 2;

// Metas with other tags describe memory or a layout that the output does not share.
bool survives(const GstMeta* meta) {
  const gchar* const* tags = gst_meta_api_type_get_tags(meta->info->api);
  const bool only_audio = tags == nullptr || tags[0] == nullptr ||
                          (tags[1] == nullptr && g_str_equal(tags[0], GST_META_TAG_AUDIO_STR));
  return only_audio && meta->info->transform_func != nullptr;
}

// Makes `to` if it has to. `later_by` is how long after the start of `from` it starts.
void copy_metas(GstBuffer* from, Ref<GstBuffer>& to, GstClockTime later_by) {
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &state)) {
    if (meta->info == speech_meta_info() || !survives(meta)) {
      continue;
    }
    if (!to) {
      to.reset(gst_buffer_new());
    }
    if (meta->info->api == GST_REFERENCE_TIMESTAMP_META_API_TYPE) {
      const auto* stamp = reinterpret_cast<GstReferenceTimestampMeta*>(meta);
      gst_buffer_add_reference_timestamp_meta(to.get(), stamp->reference,
                                              stamp->timestamp + later_by, GST_CLOCK_TIME_NONE);
    } else {
      GstMetaTransformCopy whole{.region = FALSE, .offset = 0, .size = static_cast<gsize>(-1)};
      meta->info->transform_func(to.get(), meta, from, _gst_meta_transform_copy, &whole);
    }
  }
}

void move_to_end(std::vector<Ref<GstEvent>>& from, std::vector<Ref<GstEvent>>& to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

}  // namespace

void Timeline::add(GstBuffer* input, std::size_t samples) {
  waiting_flags_ |= GST_BUFFER_FLAGS(input) & kCarriedFlags;
  if (samples == 0) {
    return;
  }
  if (GST_BUFFER_PTS_IS_VALID(input)) {
    set_next_time(GST_BUFFER_PTS(input));
  }
  Span span{.origin = {.position = samples_in_, .time = time_from(origin_, samples_in_)},
            .offset = GST_BUFFER_OFFSET(input),
            .flags = std::exchange(waiting_flags_, 0),
            .metas = nullptr,
            .events_before = std::exchange(waiting_events_, {})};
  copy_metas(input, span.metas, 0);
  if (!continues_last_span(span)) {
    spans_.push_back(std::move(span));
  }
  samples_in_ += samples;
}

void Timeline::pass(GstBuffer* buffer, std::size_t samples) {
  GST_BUFFER_FLAG_SET(buffer, std::exchange(waiting_flags_, 0));
  set_next_time(GST_BUFFER_PTS(buffer));
  samples_in_ += samples;
  samples_out_ = samples_in_;
}

void Timeline::mark(std::uint64_t position, const std::optional<SpeechMark>& mark) {
  if (marks_.back().position == position) {
    marks_.back().mark = mark;
  } else if (mark || marks_.back().mark) {
    marks_.push_back({position, mark});
  }
}

// Of the samples from the next one out up to `end`, which moves forward to a change in activity.
std::optional<SpeechMark> Timeline::take_mark(std::uint64_t& end) {
  while (marks_.size() > 1 && marks_[1].position <= samples_out_) {
    marks_.pop_front();
  }
  std::optional<SpeechMark> merged = marks_.front().mark;
  for (; marks_.size() > 1 && marks_[1].position < end; marks_.pop_front()) {
    const std::optional<SpeechMark>& next = marks_[1].mark;
    if (merged && next && merged->activity == next->activity) {
      merged->merge(*next);
    } else {
      end = marks_[1].position;
    }
  }
  return merged;
}

bool Timeline::continues_last_span(const Span& span) const {
  if (spans_.empty() || span.flags != 0 || span.metas || spans_.back().metas ||
      !span.events_before.empty()) {
    return false;
  }
  const GstClockTime expected = time_from(spans_.back().origin, span.origin.position);
  if (!GST_CLOCK_TIME_IS_VALID(expected) || !GST_CLOCK_TIME_IS_VALID(span.origin.time)) {
    return expected == span.origin.time;
  }
  return std::abs(GST_CLOCK_DIFF(expected, span.origin.time)) <= kRoundingNs;
}

GstClockTime Timeline::time_from(const Origin& origin, std::uint64_t position) const {
  return GST_CLOCK_TIME_IS_VALID(origin.time)
             ? origin.time + format_.duration_of(position - origin.position)
             : GST_CLOCK_TIME_NONE;
}

GstClockTime Timeline::time_of(std::uint64_t position, bool as_end) const {
  for (auto span = spans_.rbegin(); span != spans_.rend(); ++span) {
    if (span->origin.position + (as_end ? 1 : 0) <= position) {
      return time_from(span->origin, position);
    }
  }
  return end_time_out_;
}

std::uint64_t Timeline::end_of_first_span() const {
  return spans_.size() > 1 ? spans_[1].origin.position : samples_in_;
}

Timeline::Piece Timeline::take(Ref<GstBuffer>& audio) {
  const std::size_t available = gst_buffer_get_size(audio.get()) / format_.sample_bytes();
  std::uint64_t end = std::min(samples_out_ + available, end_of_first_span());
  const std::optional<SpeechMark> mark = take_mark(end);
  const std::size_t samples = end - samples_out_;
  Span& span = spans_.front();
  Piece piece{.events = std::exchange(span.events_before, {}),
              .buffer = cut_front(audio, samples * format_.sample_bytes()),
              .mark = mark};

  GstBuffer* buffer = piece.buffer.get();
  const std::uint64_t into_span = samples_out_ - span.origin.position;
  GST_BUFFER_PTS(buffer) = time_from(span.origin, samples_out_);
  GST_BUFFER_DURATION(buffer) =
      format_.duration_of(into_span + samples) - format_.duration_of(into_span);
  if (span.offset != GST_BUFFER_OFFSET_NONE) {
    GST_BUFFER_OFFSET(buffer) = span.offset + into_span;
    GST_BUFFER_OFFSET_END(buffer) = span.offset + into_span + samples;
  }
  GST_BUFFER_FLAG_SET(buffer, std::exchange(span.flags, 0));
  if (span.metas) {
    copy_metas(span.metas.get(), piece.buffer, format_.duration_of(into_span));
  }

  samples_out_ += samples;
  end_time_out_ = time_from(span.origin, samples_out_);
  if (samples_out_ == end_of_first_span()) {
    spans_.pop_front();
  }
  return piece;
}

std::vector<Ref<GstEvent>> Timeline::take_due_events() {
  return std::exchange(spans_.empty() ? waiting_events_ : spans_.front().events_before, {});
}

std::vector<Ref<GstEvent>> Timeline::take_all_events() {
  std::vector<Ref<GstEvent>> events;
  for (Span& span : spans_) {
    move_to_end(span.events_before, events);
  }
  move_to_end(waiting_events_, events);
  return events;
}

}  // namespace speechprivacy::gst
