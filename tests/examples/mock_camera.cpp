// mock_camera PORT LAUNCH: serves a launch line at rtsp://127.0.0.1:PORT/stream, and prints the
// port once it listens. Port 0 takes a free one. Like a real camera it never says that a stream
// has ended: a second after the last picture, it is gone.

#include <gst/rtsp-server/rtsp-server.h>

#include <cstdlib>

namespace {

GstPadProbeReturn hide_end(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer is_video) {
  if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) != GST_EVENT_EOS) {
    return GST_PAD_PROBE_OK;
  }
  if (is_video != nullptr) {
    g_timeout_add(1000, [](gpointer) -> gboolean { std::_Exit(0); }, nullptr);
  }
  return GST_PAD_PROBE_DROP;
}

GstPadProbeReturn hide_duration(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer /*data*/) {
  const GstQueryType type = GST_QUERY_TYPE(GST_PAD_PROBE_INFO_QUERY(info));
  const bool tells =
      type == GST_QUERY_DURATION || type == GST_QUERY_SEGMENT || type == GST_QUERY_SEEKING;
  return tells ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

void configure(GstRTSPMediaFactory* /*factory*/, GstRTSPMedia* media, gpointer /*data*/) {
  for (guint index = 0; index < gst_rtsp_media_n_streams(media); ++index) {
    g_autoptr(GstPad) pad = gst_rtsp_stream_get_srcpad(gst_rtsp_media_get_stream(media, index));
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, hide_duration, nullptr, nullptr);
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, hide_end,
                      index == 0 ? pad : nullptr, nullptr);
  }
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(nullptr, nullptr);
  if (argc != 3) {
    return 2;
  }
  GstRTSPServer* server = gst_rtsp_server_new();
  gst_rtsp_server_set_address(server, "127.0.0.1");
  gst_rtsp_server_set_service(server, argv[1]);
  GstRTSPMediaFactory* factory = gst_rtsp_media_factory_new();
  gst_rtsp_media_factory_set_launch(factory, argv[2]);
  gst_rtsp_media_factory_set_protocols(factory, GST_RTSP_LOWER_TRANS_TCP);
  g_signal_connect(factory, "media-configure", G_CALLBACK(configure), nullptr);
  gst_rtsp_mount_points_add_factory(gst_rtsp_server_get_mount_points(server), "/stream", factory);
  if (gst_rtsp_server_attach(server, nullptr) == 0) {
    return 1;
  }
  g_print("%d\n", gst_rtsp_server_get_bound_port(server));
  g_main_loop_run(g_main_loop_new(nullptr, FALSE));
}
