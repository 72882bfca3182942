#pragma once

#include <gst/rtsp/rtsp.h>

#include <string>
#include <vector>

#include "serve/handles.h"
#include "serve/pattern.h"
#include "serve/rtsp/rtp.h"

// Ownership of GStreamer's RTSP types, and access to their parts.
namespace speechprivacy::serve {

using Message = Owned<GstRTSPMessage, gst_rtsp_message_free>;
using Connection = Owned<GstRTSPConnection, gst_rtsp_connection_free>;
using TransportSpec = Owned<GstRTSPTransport, gst_rtsp_transport_free>;

inline void remove_watch(GstRTSPWatch* watch) {
  g_source_destroy(reinterpret_cast<GSource*>(watch));
  gst_rtsp_watch_unref(watch);
}
using Watch = Owned<GstRTSPWatch, remove_watch>;

inline constexpr guint kLargestBodyBytes = 64 << 10;

inline Message new_message() {
  GstRTSPMessage* message = nullptr;
  gst_rtsp_message_new(&message);
  return Message(message);
}

// Empty if absent. The parser splits a list into several headers; `index` picks one.
inline std::string header_of(const GstRTSPMessage& message, GstRTSPHeaderField field,
                             int index = 0) {
  char* value = nullptr;
  return gst_rtsp_message_get_header(&message, field, &value, index) == GST_RTSP_OK ? value : "";
}

inline void add_header(GstRTSPMessage& message, GstRTSPHeaderField field, const std::string& text) {
  gst_rtsp_message_add_header(&message, field, text.c_str());
}

// Call it before GStreamer parses a challenge or a login. Without Debian's security updates, 1.22
// crashes on a space after "=".
inline void tidy_credentials(GstRTSPMessage& message, GstRTSPHeaderField field) {
  static const Pattern spaced_sign(R"(=\s+)");
  std::vector<std::string> values;
  for (char* value = nullptr;
       gst_rtsp_message_get_header(&message, field, &value, static_cast<int>(values.size())) ==
       GST_RTSP_OK;) {
    values.push_back(spaced_sign.replace_all(value, "="));
  }
  gst_rtsp_message_remove_header(&message, field, -1);
  for (const std::string& value : values) {
    add_header(message, field, value);
  }
}

inline Message new_request(GstRTSPMethod method, const std::string& url) {
  Message request = new_message();
  gst_rtsp_message_init_request(request.get(), method, url.c_str());
  add_header(*request, GST_RTSP_HDR_USER_AGENT, "speechprivacy/" VERSION);
  return request;
}

// The parser puts a zero after each body, and counts it.
inline ByteView body_of(const GstRTSPMessage& received) {
  return received.body_size > 0 ? ByteView(received.body, received.body_size - 1) : ByteView();
}

inline void set_sdp(GstRTSPMessage& message, const std::string& sdp) {
  add_header(message, GST_RTSP_HDR_CONTENT_TYPE, "application/sdp");
  gst_rtsp_message_set_body(&message, reinterpret_cast<const guint8*>(sdp.data()), sdp.size());
}

// Null unless `text` is a transport for RTP. It holds only the channels and the client's ports:
// GStreamer logs any field that it does not know, and gives up on some that do not matter here.
inline TransportSpec parse_transport(const std::string& text) {
  static const Pattern unwanted(R"(;(?!\s*(interleaved|client_port)=)[^;]*|\s)");
  const std::string known = unwanted.replace_all(text, "");
  GstRTSPTransport* parsed = nullptr;
  gst_rtsp_transport_new(&parsed);
  TransportSpec transport(parsed);
  const bool valid =
      !known.empty() && gst_rtsp_transport_parse(known.c_str(), parsed) == GST_RTSP_OK;
  return valid && parsed->trans == GST_RTSP_TRANS_RTP ? std::move(transport) : nullptr;
}

inline std::string pair_from(int first) {
  return std::to_string(first) + "-" + std::to_string(first + 1);
}

inline std::string interleaved_on(int channel) {
  return "RTP/AVP/TCP;unicast;interleaved=" + pair_from(channel);
}

}  // namespace speechprivacy::serve
