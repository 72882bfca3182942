#include "serve/rtsp/camera_link.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace speechprivacy::serve {
namespace {

constexpr const char* kClosed = "the camera closed the connection";
constexpr double kReorderPatienceS = 0.08;
constexpr int kUdpBufferBytes = 2 << 20;
// The most that still fits a frame of an RTSP connection.
constexpr std::size_t kLargestDatagramBytes = 65535;
constexpr int kPacketsPerTurn = 256;
// With more than this in one read, the socket's buffer may be holding the camera up.
constexpr gssize kBusyReadBytes = 48 << 10;

}  // namespace

CameraLink::CameraLink(const Endpoint& camera, Transport transport, GCancellable* stop)
    : client_(camera, stop),
      transport_(client_.uses_tls() ? Transport::kTcp : transport),
      base_url_(camera.url) {
  client_.connect();
  camera_ip_.reset(
      g_inet_address_new_from_string(gst_rtsp_connection_get_ip(client_.connection())));
  try {
    const Message options = client_.request(GST_RTSP_OPTIONS, camera.url);
    for (int n = 0; !header_of(*options, GST_RTSP_HDR_PUBLIC, n).empty(); ++n) {
      if (header_of(*options, GST_RTSP_HDR_PUBLIC, n).contains("GET_PARAMETER")) {
        keep_alive_ = GST_RTSP_GET_PARAMETER;
      }
    }
  } catch (const Refusal& refusal) {
    if (refusal.is_of_login()) {
      throw;
    }
  }
  const Message description =
      client_.request(GST_RTSP_DESCRIBE, camera.url, {{GST_RTSP_HDR_ACCEPT, "application/sdp"}});
  for (const auto field : {GST_RTSP_HDR_CONTENT_LOCATION, GST_RTSP_HDR_CONTENT_BASE}) {
    if (const std::string base = header_of(*description, field); base.starts_with("rtsp")) {
      base_url_ = base;
    }
  }
  offer_ = parse_sdp(body_of(*description));
}

CameraLink::~CameraLink() {
  if (has_session_) {
    client_.tear_down(resolve(offer_.control));
  }
}

// Cameras expect the control to be appended, even to a query, and not resolved as RFC 3986 says.
std::string CameraLink::resolve(const std::string& control) const {
  if (control.empty() || control == "*") {
    return base_url_;
  }
  if (control.contains("://")) {
    return control;
  }
  const bool has_joint = base_url_.ends_with('/') || control[0] == '/' || control[0] == '?';
  return base_url_ + (has_joint ? "" : "/") + control;
}

void CameraLink::set_up(Track track, const OfferedTrack& offered) {
  try {
    set_up_over(transport_, track, resolve(offered.control));
  } catch (const Refusal& refusal) {
    if (refusal.status != GST_RTSP_STS_UNSUPPORTED_TRANSPORT || has_session_ ||
        client_.uses_tls()) {
      throw;
    }
    transport_ = uses_udp() ? Transport::kTcp : Transport::kUdp;
    set_up_over(transport_, track, resolve(offered.control));
  }
  has_session_ = true;
}

void CameraLink::set_up_over(Transport transport, Track track, const std::string& url) {
  Inlet inlet;
  std::string wish = interleaved_on(2 * track);
  if (transport == Transport::kUdp) {
    const UdpPair& pair = inlet.udp.emplace(local_ip(client_.socket()));
    g_socket_set_option(pair.sockets[0].get(), SOL_SOCKET, SO_RCVBUF, kUdpBufferBytes, nullptr);
    inlet.sequencer = Sequencer(kReorderPatienceS);
    datagram_.resize(kLargestDatagramBytes);
    wish = "RTP/AVP;unicast;client_port=" + pair_from(pair.port);
  }
  const Message response = client_.request(GST_RTSP_SETUP, url, {{GST_RTSP_HDR_TRANSPORT, wish}});
  if (transport == Transport::kTcp) {
    const TransportSpec granted = parse_transport(header_of(*response, GST_RTSP_HDR_TRANSPORT));
    const int first =
        granted && granted->interleaved.min >= 0 ? granted->interleaved.min : 2 * track;
    if (const int taken = inlets_[track == kAudio ? kVideo : kAudio].channels[0];
        taken >= 0 && std::abs(first - taken) < 2) {
      throw std::runtime_error("the camera would send audio on the video's channel");
    }
    inlet.channels = {first, first + 1};
  }
  inlets_[track] = std::move(inlet);
}

void CameraLink::play(Receiver receiver) {
  receiver_ = std::move(receiver);
  client_.on_early_data = [this](int channel, ByteView bytes) {
    take_frame(channel, bytes, now_s());
  };
  client_.request(GST_RTSP_PLAY, resolve(offer_.control), {{GST_RTSP_HDR_RANGE, "npt=0.000-"}});
  if (client_.uses_tls()) {
    watch_tls();
  }
  gst_rtsp_connection_reset_timeout(client_.connection());
  const auto allowed_us = gst_rtsp_connection_next_timeout_usec(client_.connection());
  keep_alive_interval_s_ = std::clamp(static_cast<double>(allowed_us) / 2e6, 0.5, 25.0);
  next_keep_alive_s_ = now_s() + keep_alive_interval_s_;
}

auto CameraLink::sink_for(Track track) {
  return [this, track](const RtpPacket& packet, double arrival_s) {
    receiver_.on_packet(track, packet, arrival_s);
  };
}

bool CameraLink::receive(double timeout_s) {
  std::array<pollfd, 1 + 2 * kTracks> sockets{{{g_socket_get_fd(client_.socket()), POLLIN, 0}}};
  for (int index = 0; index < 2 * kTracks; ++index) {
    const auto& udp = inlets_[index / 2].udp;
    sockets[1 + index] = {udp ? g_socket_get_fd(udp->sockets[index % 2].get()) : -1, POLLIN, 0};
  }
  poll(sockets.data(), sockets.size(), static_cast<int>(1000 * timeout_s));
  // TLS may hold bytes that the socket no longer shows.
  bool more = tls_watch_ ? read_tls() : sockets[0].revents != 0 && read_connection();
  for (int index = 0; index < 2 * kTracks; ++index) {
    more |= sockets[1 + index].revents != 0 && read_datagrams(Track(index / 2), index % 2 != 0);
  }
  const double now = now_s();
  for (const Track track : kBothTracks) {
    inlets_[track].sequencer.release(now, sink_for(track));
  }
  if (now >= next_keep_alive_s_) {
    next_keep_alive_s_ = now + keep_alive_interval_s_;
    client_.send(keep_alive_, resolve(offer_.control));
  }
  return more;
}

bool CameraLink::read_connection() {
  const std::span<std::uint8_t> room = deinterleaver_.room();
  g_autoptr(GError) error = nullptr;
  const gssize count = g_socket_receive_with_blocking(
      client_.socket(), reinterpret_cast<char*>(room.data()), room.size(), FALSE, nullptr, &error);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK)) {
    return false;
  }
  if (count <= 0) {
    throw std::runtime_error(count == 0 ? kClosed : error->message);
  }
  const double arrival_s = now_s();
  deinterleaver_.consume(
      count, [&](int channel, ByteView bytes) { take_frame(channel, bytes, arrival_s); },
      [&](std::string_view text) { take_message(text); });
  return count >= kBusyReadBytes;
}

// GStreamer does not give out a client's TLS stream, so that is read a message at a time.
void CameraLink::watch_tls() {
  GstRTSPWatchFuncs callbacks{};
  callbacks.message_received = [](GstRTSPWatch*, GstRTSPMessage* message, gpointer self) {
    std::swap(*(static_cast<CameraLink*>(self)->tls_message_ = new_message()), *message);
    return GST_RTSP_OK;
  };
  callbacks.closed = [](GstRTSPWatch*, gpointer self) {
    static_cast<CameraLink*>(self)->tls_closed_ = true;
    return GST_RTSP_OK;
  };
  tls_context_.reset(g_main_context_new());
  tls_watch_.reset(gst_rtsp_watch_new(client_.connection(), &callbacks, this, nullptr));
  gst_rtsp_watch_attach(tls_watch_.get(), tls_context_.get());
}

bool CameraLink::read_tls() {
  for (int turn = 0; turn < kPacketsPerTurn; ++turn) {
    if (!g_main_context_iteration(tls_context_.get(), FALSE)) {
      return false;
    }
    if (tls_closed_) {
      throw std::runtime_error(kClosed);
    }
    const Message message = std::move(tls_message_);
    if (message && message->type == GST_RTSP_MESSAGE_DATA) {
      take_frame(message->type_data.data.channel, body_of(*message), now_s());
    } else if (message && message->type == GST_RTSP_MESSAGE_RESPONSE &&
               message->type_data.response.code == GST_RTSP_STS_UNAUTHORIZED) {
      client_.take_challenge(*message);
    }
  }
  return true;
}

bool CameraLink::read_datagrams(Track track, bool is_rtcp) {
  const int socket = g_socket_get_fd(inlets_[track].udp->sockets[is_rtcp ? 1 : 0].get());
  for (int turn = 0; turn < kPacketsPerTurn; ++turn) {
    sockaddr_storage from{};
    socklen_t from_size = sizeof from;
    const ssize_t count = recvfrom(socket, datagram_.data(), datagram_.size(), MSG_DONTWAIT,
                                   reinterpret_cast<sockaddr*>(&from), &from_size);
    if (count < 0) {
      return false;
    }
    const Owned<GSocketAddress> sender(g_socket_address_new_from_native(&from, from_size));
    if (g_inet_address_equal(g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(sender.get())),
                             camera_ip_.get())) {
      take(track, is_rtcp, ByteView(datagram_).first(count), now_s());
    }
  }
  return true;
}

void CameraLink::take_frame(int channel, ByteView bytes, double arrival_s) {
  for (int index = 0; index < 2 * kTracks; ++index) {
    if (inlets_[index / 2].channels[index % 2] == channel) {
      return take(Track(index / 2), index % 2 != 0, bytes, arrival_s);
    }
  }
}

void CameraLink::take(Track track, bool is_rtcp, ByteView bytes, double arrival_s) {
  if (is_rtcp) {
    if (const auto report = parse_sender_report(bytes)) {
      receiver_.on_report(track, *report, arrival_s);
    }
  } else if (const auto packet = parse_rtp(bytes)) {
    inlets_[track].sequencer.add(*packet, arrival_s, sink_for(track));
  }
}

// Only the answers to keep-alives come here. They matter if the camera has changed its nonce.
void CameraLink::take_message(std::string_view text) {
  if (!text.starts_with("RTSP/1.0 401")) {
    return;
  }
  constexpr std::string_view kField = "WWW-Authenticate:";
  const Message response = new_message();
  const Owned<char*, g_strfreev> lines(g_strsplit(std::string(text).c_str(), "\r\n", -1));
  for (char** line = lines.get(); *line != nullptr; ++line) {
    if (g_ascii_strncasecmp(*line, kField.data(), kField.size()) == 0) {
      add_header(*response, GST_RTSP_HDR_WWW_AUTHENTICATE, g_strchug(*line + kField.size()));
    }
  }
  client_.take_challenge(*response);
}

}  // namespace speechprivacy::serve
