#include "mixer/mixed_stream.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "speechprivacy/mix/remix.h"

namespace speechprivacy::gst {
namespace {

// The content of a buffer flagged as a gap stands for silence.
GstBuffer* audio_of(const Slice& slice) {
  return slice.buffer && !GST_BUFFER_FLAG_IS_SET(slice.buffer.get(), GST_BUFFER_FLAG_GAP)
             ? slice.buffer.get()
             : nullptr;
}

// A whole buffer that nobody else holds already has the output's times, flags and metas.
bool can_take_the_mix(const Slice& background, std::size_t samples) {
  GstBuffer* buffer = audio_of(background);
  return buffer != nullptr && samples == background.total_samples &&
         gst_buffer_is_writable(buffer) && GST_BUFFER_PTS_IS_VALID(buffer) &&
         GST_BUFFER_DURATION_IS_VALID(buffer);
}

MixInput input_from(const Mapping& audio, const StreamFormat& format, std::size_t first,
                    double volume) {
  return {.bytes = audio.bytes().subspan(audio.bytes().empty() ? 0 : first * format.sample_bytes()),
          .encoding = format.encoding,
          .channels = static_cast<std::size_t>(format.audio.channels),
          .volume = volume};
}

}  // namespace

void MixedStream::check_fit(const Slice& speech) const {
  if (speech.total_samples == 0) {
    return;
  }
  const AudioFormat& own = format_.audio;
  const AudioFormat& other = speech.format.audio;
  if (other.rate_hz != own.rate_hz) {
    throw std::invalid_argument("the speech has a rate of " + std::to_string(other.rate_hz) +
                                " Hz and the background of " + std::to_string(own.rate_hz) +
                                " Hz; resample one of them");
  }
  if (other.channels != 1 && other.channels != own.channels) {
    throw std::invalid_argument("the speech has " + std::to_string(other.channels) +
                                " channels; it needs one, or the background's " +
                                std::to_string(own.channels));
  }
}

GstClockTime MixedStream::start_of_gap(const Slice& slice) const {
  GstClockTime start = GST_CLOCK_TIME_NONE;
  if (slice.event) {
    gst_event_parse_gap(slice.event.get(), &start, nullptr);
    start += format_.duration_of(slice.first);
  }
  return start;
}

Ref<GstEvent> MixedStream::gap_for(const Pairing::Step& step) {
  check_fit(step.speech);
  const Slice& background = step.background;
  const GstClockTime duration = format_.duration_of(step.samples);
  const GstClockTime start = background.event ? start_of_gap(background) : timeline_.next_time();
  timeline_.set_next_time(GST_CLOCK_TIME_IS_VALID(start) ? start + duration : start);
  if (step.samples == background.total_samples) {
    return Ref<GstEvent>(gst_event_ref(background.event.get()));
  }
  return Ref<GstEvent>(GST_CLOCK_TIME_IS_VALID(start) ? gst_event_new_gap(start, duration)
                                                      : nullptr);
}

Ref<GstBuffer> MixedStream::make_output(const Slice& background, std::size_t samples) {
  if (!background.buffer) {
    const Ref<GstBuffer> stand_in(gst_buffer_new());
    GST_BUFFER_PTS(stand_in.get()) = start_of_gap(background);
    timeline_.mark(timeline_.samples_in(), std::nullopt);
    timeline_.add(stand_in.get(), samples);
  } else if (background.first == 0) {
    timeline_.mark(timeline_.samples_in(), read_speech_meta(background.buffer.get()));
    timeline_.add(background.buffer.get(), background.total_samples);
  }
  // The timeline holds one buffer at a time, so it has nothing to cut at.
  Ref<GstBuffer> output = make_silence(samples * format_.sample_bytes());
  Timeline::Piece piece = timeline_.take(output);
  add_speech_meta(piece.buffer.get(), piece.mark);
  return std::move(piece.buffer);
}

Ref<GstBuffer> MixedStream::mix(Pairing::Step step, const Settings& settings) {
  check_fit(step.speech);
  const bool in_place = can_take_the_mix(step.background, step.samples);
  Ref<GstBuffer> output =
      in_place ? std::move(step.background.buffer) : make_output(step.background, step.samples);
  if (GstBuffer* added = audio_of(step.speech)) {
    merge_speech_meta(output.get(), added);
  }
  const GstClockTime start = GST_BUFFER_PTS(output.get());
  const Mapping background(audio_of(step.background), GST_MAP_READ);
  const Mapping speech(audio_of(step.speech), GST_MAP_READ);
  const Mapping mixed(output.get(), GST_MAP_READWRITE);
  if (in_place) {
    timeline_.pass(output.get(), step.samples);
  }
  const StreamFormat& speech_format = step.speech.buffer ? step.speech.format : format_;
  const std::size_t interval = format_.samples_in(settings.interval_ms * GST_MSECOND);

  for (std::size_t done = 0; done < step.samples;) {
    if (interval_samples_ == 0) {
      interval_start_ = GST_CLOCK_TIME_IS_VALID(start) ? start + format_.duration_of(done) : start;
    }
    const std::size_t left = step.samples - done;
    const std::size_t count =
        interval > interval_samples_ ? std::min(left, interval - interval_samples_) : left;
    remix(input_from(in_place ? mixed : background, format_, step.background.first + done,
                     settings.background_volume),
          input_from(speech, speech_format, step.speech.first + done, settings.speech_volume),
          mixed.bytes().subspan(done * format_.sample_bytes(), count * format_.sample_bytes()),
          meter_);
    done += count;
    interval_samples_ = interval > 0 ? interval_samples_ + count : 0;
    if (interval_samples_ >= interval) {
      finish_interval();
    }
  }
  return output;
}

void MixedStream::finish_interval() {
  if (interval_samples_ > 0) {
    measurements_.push_back(
        {interval_start_, format_.duration_of(interval_samples_), meter_.value()});
  }
  meter_ = {};
  interval_samples_ = 0;
}

}  // namespace speechprivacy::gst
