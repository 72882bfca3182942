#pragma once

#include <gst/gst.h>

#include <atomic>
#include <memory>
#include <string>

#include "audio_track.h"

struct Camera {
  std::string address;
  std::string folder;
  guint split_s = 0;
};

// One connection to a camera, and the files that it is recorded into.
class Connection {
 public:
  // Throws std::runtime_error if an element is not installed.
  explicit Connection(Camera camera);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Records until the camera goes or `stopping` is set, and closes the last file with all the
  // video that arrived. Returns whether there was any.
  bool record(const std::atomic<bool>& stopping);

 private:
  using Element = std::unique_ptr<GstElement, decltype(&gst_object_unref)>;

  Element named(const char* name) const;
  void watch(const char* element, const char* pad, GstPadProbeCallback callback);
  void link(GstPad* camera_pad) const;
  GstBuffer* with_camera_time(GstBuffer* picture, GstClockTime time);
  gchar* start_file(GstSample* first_picture);
  // Returns false once the pipeline has ended, or has failed outside the audio branch.
  bool read_bus();
  void close();

  static GstPadProbeReturn on_video(GstPad* pad, GstPadProbeInfo* info, gpointer data);
  static GstPadProbeReturn on_audio(GstPad* pad, GstPadProbeInfo* info, gpointer data);

  Camera camera_;
  Element pipeline_;
  AudioTrack track_;
  std::atomic<gint64> last_video_us_ = 0;
  std::atomic<bool> video_ended_ = false;
  std::atomic<bool> audio_ended_ = false;
  std::atomic<GstClockTime> audio_clock_offset_ = GST_CLOCK_TIME_NONE;
  GstClockTime video_clock_offset_ = GST_CLOCK_TIME_NONE;
  bool finished_ = false;
};
