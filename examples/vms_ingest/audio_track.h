#pragma once

#include <gst/app/gstappsrc.h>

#include <mutex>

// Feeds a recorder's audio pad, and never lets it fall far behind the video. splitmuxsink holds
// video back until audio has caught up, so audio that fails or stops must give way to silence.
class AudioTrack {
 public:
  static constexpr const char* kCaps =
      "audio/x-raw,format=S16LE,layout=interleaved,rate=16000,channels=1";

  explicit AudioTrack(GstAppSrc* source) : source_(source) {}

  // Each from its own streaming thread. Times are running times.
  void add_audio(GstBuffer* buffer, GstClockTime time);
  void follow_video(GstClockTime time);

  void finish();

 private:
  void fill_until(GstClockTime time);

  GstAppSrc* source_;
  std::mutex mutex_;
  GstClockTime end_ = GST_CLOCK_TIME_NONE;
  GstClockTime video_time_ = 0;
};
