#include "audio_track.h"

#include <algorithm>

namespace {

constexpr GstClockTime kSampleNs = GST_SECOND / 16000;
constexpr GstClockTime kSilenceNs = 100 * GST_MSECOND;
// Audio that comes later than this after its video is lost.
constexpr GstClockTime kLongestLag = 2 * GST_SECOND;
constexpr GstClockTime kJitter = 20 * GST_MSECOND;

}  // namespace

void AudioTrack::add_audio(GstBuffer* buffer, GstClockTime time) {
  const std::scoped_lock lock(mutex_);
  if (GST_CLOCK_TIME_IS_VALID(end_) && time + kJitter < end_) {
    return;
  }
  // The copy shares the samples, and has the reference timestamp too.
  GstBuffer* copy = gst_buffer_copy(buffer);
  GST_BUFFER_PTS(copy) = time;
  end_ = time + GST_BUFFER_DURATION(copy);
  gst_app_src_push_buffer(source_, copy);
}

void AudioTrack::follow_video(GstClockTime time) {
  const std::scoped_lock lock(mutex_);
  video_time_ = std::max(video_time_, time);
  // Before any audio, the track counts as level with the first picture.
  if (!GST_CLOCK_TIME_IS_VALID(end_)) {
    end_ = time;
  }
  fill_until(video_time_ - std::min(video_time_, kLongestLag));
}

void AudioTrack::finish() {
  const std::scoped_lock lock(mutex_);
  // The muxer cannot close a track that has had no buffer.
  fill_until(video_time_ + kSilenceNs);
  gst_app_src_end_of_stream(source_);
}

void AudioTrack::fill_until(GstClockTime time) {
  constexpr gsize kBytes = kSilenceNs / kSampleNs * sizeof(gint16);
  for (; GST_CLOCK_TIME_IS_VALID(end_) && end_ + kSilenceNs <= time; end_ += kSilenceNs) {
    GstBuffer* silence = gst_buffer_new_wrapped(g_malloc0(kBytes), kBytes);
    GST_BUFFER_PTS(silence) = end_;
    GST_BUFFER_DURATION(silence) = kSilenceNs;
    gst_app_src_push_buffer(source_, silence);
  }
}
