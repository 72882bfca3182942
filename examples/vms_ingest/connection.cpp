#include "connection.h"

#include <stdexcept>
#include <utility>

namespace {

constexpr gint64 kPatienceUs = 10 * G_USEC_PER_SEC;
constexpr gint64 kAudioTailUs = G_USEC_PER_SEC / 4;
// In place of the time of the last picture, once it is too late to begin a file.
constexpr gint64 kRefused = -1;
constexpr GstClockTime kNtpToUnix = 2'208'988'800 * GST_SECOND;

// The audio branch ends in a probe and starts with errorignore, so nothing that goes wrong in it
// reaches the camera's connection or the recorder.
GstElement* make_pipeline() {
  const std::string caps = AudioTrack::kCaps;
  const std::string line =
      "rtspsrc name=camera protocols=tcp latency=200 add-reference-timestamp-meta=true "
      "queue name=pictures max-size-time=30000000000 max-size-buffers=0 "
      "  max-size-bytes=0 ! recorder.video "
      "( name=audio async-handling=true errorignore name=shield ignore-notlinked=true "
      "ignore-eos=true "
      " "
      "convert-to=ok ! decodebin ! "
      "  audioconvert ! audioresample ! " +
      caps +
      " ! speechprivacy name=filter on-error=silence ) "
      "appsrc name=track format=time is-live=true max-bytes=0 caps=" +
      caps +
      " ! recorder.audio_0 "
      "splitmuxsink name=recorder muxer=matroskamux";
  g_autoptr(GError) error = nullptr;
  GstElement* pipeline =
      gst_parse_launch_full(line.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline == nullptr) {
    throw std::runtime_error(error->message);
  }
  return pipeline;
}

GstClockTime running_time_of(GstBuffer* buffer, GstPad* pad) {
  g_autoptr(GstEvent) event = gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0);
  const GstSegment* segment = nullptr;
  gst_event_parse_segment(event, &segment);
  return gst_segment_to_running_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
}

// By the camera's own clock, which its first RTCP report tells.
GstClockTime camera_time_of(GstBuffer* buffer) {
  const auto* stamp = gst_buffer_get_reference_timestamp_meta(buffer, nullptr);
  return stamp != nullptr ? stamp->timestamp - kNtpToUnix : GST_CLOCK_TIME_NONE;
}

std::string seconds(GstClockTime time) {
  return GST_CLOCK_TIME_IS_VALID(time) ? std::to_string(static_cast<double>(time) / GST_SECOND)
                                       : "-";
}

}  // namespace

Connection::Connection(Camera camera)
    : camera_(std::move(camera)),
      pipeline_(make_pipeline(), gst_object_unref),
      track_(GST_APP_SRC(named("track").get())) {
  g_object_set(pipeline_.get(), "message-forward", TRUE, nullptr);
  g_object_set(named("camera").get(), "location", camera_.address.c_str(), nullptr);
  g_object_set(named("recorder").get(), "max-size-time", camera_.split_s * GST_SECOND, nullptr);
  const auto on_pad = +[](GstElement*, GstPad* pad, Connection* self) { self->link(pad); };
  g_signal_connect(named("camera").get(), "pad-added", G_CALLBACK(on_pad), this);
  const auto on_file = +[](GstElement*, guint, GstSample* first, Connection* self) {
    return self->start_file(first);
  };
  g_signal_connect(named("recorder").get(), "format-location-full", G_CALLBACK(on_file), this);
  watch("pictures", "sink", on_video);
  watch("filter", "src", on_audio);
}

Connection::~Connection() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

Connection::Element Connection::named(const char* name) const {
  return {gst_bin_get_by_name(GST_BIN(pipeline_.get()), name), gst_object_unref};
}

void Connection::watch(const char* element, const char* pad, GstPadProbeCallback callback) {
  g_autoptr(GstPad) watched = gst_element_get_static_pad(named(element).get(), pad);
  constexpr int kKinds = GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM;
  gst_pad_add_probe(watched, static_cast<GstPadProbeType>(kKinds), callback, this, nullptr);
}

void Connection::link(GstPad* camera_pad) const {
  g_autoptr(GstCaps) caps = gst_pad_query_caps(camera_pad, nullptr);
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  const gchar* codec = gst_structure_get_string(fields, "encoding-name");
  const bool is_h265 = g_strcmp0(codec, "H265") == 0;
  if (g_strcmp0(gst_structure_get_string(fields, "media"), "audio") == 0) {
    gst_element_link_pads(named("camera").get(), GST_PAD_NAME(camera_pad), named("shield").get(),
                          "sink");
  } else if (is_h265 || g_strcmp0(codec, "H264") == 0) {
    GstElement* parser = gst_parse_bin_from_description(
        is_h265 ? "rtph265depay ! h265parse" : "rtph264depay ! h264parse", TRUE, nullptr);
    gst_bin_add(GST_BIN(pipeline_.get()), parser);
    gst_element_link(parser, named("pictures").get());
    gst_element_sync_state_with_parent(parser);
    gst_element_link_pads(named("camera").get(), GST_PAD_NAME(camera_pad), parser, "sink");
  } else {
    g_printerr("camera: a track that is neither H.264, H.265 nor audio is left out\n");
  }
}

// Keyframes, with which files start, can come out of the parser without their reference timestamp.
GstBuffer* Connection::with_camera_time(GstBuffer* picture, GstClockTime time) {
  if (const auto* stamp = gst_buffer_get_reference_timestamp_meta(picture, nullptr)) {
    video_clock_offset_ = stamp->timestamp - time;
  } else if (GST_CLOCK_TIME_IS_VALID(video_clock_offset_)) {
    g_autoptr(GstCaps) clock = gst_caps_new_empty_simple("timestamp/x-ntp");
    picture = gst_buffer_make_writable(picture);
    gst_buffer_add_reference_timestamp_meta(picture, clock, video_clock_offset_ + time,
                                            GST_CLOCK_TIME_NONE);
  }
  return picture;
}

GstPadProbeReturn Connection::on_video(GstPad* pad, GstPadProbeInfo* info, gpointer data) {
  auto& self = *static_cast<Connection*>(data);
  if (GST_IS_BUFFER(info->data)) {
    if (self.last_video_us_.exchange(g_get_monotonic_time()) == kRefused) {
      self.last_video_us_ = kRefused;
      return GST_PAD_PROBE_DROP;
    }
    if (const GstClockTime time = running_time_of(GST_PAD_PROBE_INFO_BUFFER(info), pad);
        GST_CLOCK_TIME_IS_VALID(time)) {
      self.track_.follow_video(time);
      info->data = self.with_camera_time(GST_PAD_PROBE_INFO_BUFFER(info), time);
    }
  } else if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_EOS) {
    self.video_ended_ = true;
  }
  return GST_PAD_PROBE_OK;
}

GstPadProbeReturn Connection::on_audio(GstPad* pad, GstPadProbeInfo* info, gpointer data) {
  auto& self = *static_cast<Connection*>(data);
  if (!GST_IS_BUFFER(info->data)) {
    self.audio_ended_ = GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_EOS;
    return GST_PAD_PROBE_OK;
  }
  GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
  if (const GstClockTime time = running_time_of(buffer, pad); GST_CLOCK_TIME_IS_VALID(time)) {
    self.track_.add_audio(buffer, time);
    if (const GstClockTime stamp = camera_time_of(buffer); GST_CLOCK_TIME_IS_VALID(stamp)) {
      self.audio_clock_offset_ = stamp - time;
    }
  }
  return GST_PAD_PROBE_DROP;
}

// Named by our own clock, so that no file replaces one from before a reconnection or a restart.
gchar* Connection::start_file(GstSample* first_picture) {
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_autofree gchar* name = g_date_time_format(now, "%Y%m%dT%H%M%S.%fZ.mkv");
  GstClockTime by_video = GST_CLOCK_TIME_NONE;
  GstClockTime by_audio = GST_CLOCK_TIME_NONE;
  if (GstBuffer* picture =
          first_picture != nullptr ? gst_sample_get_buffer(first_picture) : nullptr) {
    by_video = camera_time_of(picture);
    if (const GstClockTime offset = audio_clock_offset_; GST_CLOCK_TIME_IS_VALID(offset)) {
      by_audio = offset + gst_segment_to_running_time(gst_sample_get_segment(first_picture),
                                                      GST_FORMAT_TIME, GST_BUFFER_PTS(picture));
    }
  }
  g_print("%s\t%s\t%s\n", name, seconds(by_video).c_str(), seconds(by_audio).c_str());
  return g_build_filename(camera_.folder.c_str(), name, nullptr);
}

bool Connection::read_bus() {
  g_autoptr(GstMessage) message =
      gst_bus_timed_pop(GST_ELEMENT_BUS(pipeline_.get()), 50 * GST_MSECOND);
  const GstMessageType type = message != nullptr ? GST_MESSAGE_TYPE(message) : GST_MESSAGE_UNKNOWN;
  if (type == GST_MESSAGE_LATENCY) {
    gst_bin_recalculate_latency(GST_BIN(pipeline_.get()));
  } else if (type == GST_MESSAGE_ERROR || type == GST_MESSAGE_WARNING) {
    // The details are left out, since they can hold the address and its password.
    g_autoptr(GError) error = nullptr;
    (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning)(
        message, &error, nullptr);
    g_printerr("%s: %s\n", GST_MESSAGE_SRC_NAME(message), error->message);
    return type == GST_MESSAGE_WARNING ||
           gst_object_has_as_ancestor(GST_MESSAGE_SRC(message), GST_OBJECT(named("audio").get()));
  }
  // The pipeline's own EOS would wait for ever for an audio branch that never started.
  if (type == GST_MESSAGE_ELEMENT && gst_message_has_name(message, "GstBinForwarded")) {
    g_autoptr(GstMessage) inner = nullptr;
    gst_structure_get(gst_message_get_structure(message), "message", GST_TYPE_MESSAGE, &inner,
                      nullptr);
    finished_ = finished_ || GST_MESSAGE_TYPE(inner) == GST_MESSAGE_EOS;
  }
  return !finished_;
}

bool Connection::record(const std::atomic<bool>& stopping) {
  const gint64 start_us = g_get_monotonic_time();
  gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
  while (read_bus() && !stopping && !video_ended_) {
    if (g_get_monotonic_time() > std::max<gint64>(start_us, last_video_us_) + kPatienceUs) {
      g_printerr("camera: no video for ten seconds\n");
      break;
    }
  }
  if (gint64 none = 0; last_video_us_.compare_exchange_strong(none, kRefused)) {
    return false;
  }
  close();
  g_printerr("camera: the connection has ended\n");
  return true;
}

void Connection::close() {
  const auto wait_for = [this](const auto& done, gint64 longest_us) {
    const gint64 end_us = g_get_monotonic_time() + longest_us;
    while (!done && g_get_monotonic_time() < end_us) {
      read_bus();
    }
  };
  // The end of the stream pushes out what the jitter buffers and the filter still hold.
  gst_element_send_event(named("camera").get(), gst_event_new_eos());
  wait_for(video_ended_, kPatienceUs);
  wait_for(audio_ended_, kAudioTailUs);
  if (!video_ended_) {
    g_autoptr(GstPad) pad = gst_element_get_static_pad(named("pictures").get(), "sink");
    gst_pad_send_event(pad, gst_event_new_eos());
  }
  track_.finish();
  wait_for(finished_, kPatienceUs);
}
