#include "serve/rtsp/outlets.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <utility>

#include "serve/rtsp/deinterleaver.h"

namespace speechprivacy::serve {
namespace {

constexpr std::size_t kLargestBacklogBytes = 2 * kMostHeldBytes;
// The watch lists its backlog on the stack.
constexpr guint kLargestBacklogWrites = 4000;
constexpr const char* kTooSlow = "it does not keep up";

// What a new viewer has to catch up on would overflow its socket if it came at once.
constexpr double kCatchUpBytesPerSecond = 2 << 20;
constexpr double kLongestBurstS = 0.04;

}  // namespace

Watch watch_connection(GstRTSPConnection* connection, GstRTSPWatchFuncs callbacks, gpointer data,
                       GMainContext* context) {
  GSocket* socket = gst_rtsp_connection_get_write_socket(connection);
  g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
  // Finds a peer that has vanished while nothing is sent to it over TCP.
  g_socket_set_keepalive(socket, TRUE);
  g_socket_set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 20, nullptr);
  g_socket_set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 5, nullptr);
  Watch watch(gst_rtsp_watch_new(connection, &callbacks, data, nullptr));
  gst_rtsp_watch_set_send_backlog(watch.get(), kLargestBacklogBytes, kLargestBacklogWrites);
  gst_rtsp_watch_attach(watch.get(), context);
  return watch;
}

void TcpOutlet::add(Track track, bool is_rtcp, ByteView packet) {
  const std::optional<int> channel = channels_[track];
  if (!channel || ended != nullptr) {
    return;
  }
  if (!frames_) {
    frames_.reset(g_byte_array_sized_new(16 << 10));
  }
  std::array<std::uint8_t, kFrameHeaderBytes> header{'$'};
  header[1] = *channel + (is_rtcp ? 1 : 0);
  write_big_endian(header, 2, 2, packet.size());
  g_byte_array_append(frames_.get(), header.data(), header.size());
  g_byte_array_append(frames_.get(), packet.data(), packet.size());
}

void TcpOutlet::flush() {
  if (frames_) {
    const guint size = frames_->len;
    const GstRTSPResult result = gst_rtsp_watch_write_data(
        watch_, g_byte_array_free(frames_.release(), FALSE), size, nullptr);
    if (result != GST_RTSP_OK) {
      ended = result == GST_RTSP_ENOMEM ? kTooSlow : "the connection is broken";
    }
  }
}

int UdpOutlet::set_up(Track track, const std::string& own_ip, const std::string& viewer_ip,
                      int rtp_port, int rtcp_port) {
  const UdpPair& pair = pairs_[track].emplace(own_ip);
  for (const int index : {0, 1}) {
    const auto address = socket_address(viewer_ip, index == 0 ? rtp_port : rtcp_port);
    or_throw("cannot address the viewer", [&](GError** error) {
      return g_socket_connect(pair.sockets[index].get(), address.get(), nullptr, error);
    });
    // Nothing reads what the viewer sends back.
    g_socket_set_option(pair.sockets[index].get(), SOL_SOCKET, SO_RCVBUF, 0, nullptr);
  }
  return pair.port;
}

void UdpOutlet::add(Track track, bool is_rtcp, ByteView packet) {
  const auto& pair = pairs_[track];
  if (pair && ended == nullptr) {
    queue_.push_back({pair->sockets[is_rtcp ? 1 : 0].get(), {packet.begin(), packet.end()}});
    queued_bytes_ += packet.size();
    fresh_bytes_ += packet.size();
  }
}

void UdpOutlet::flush() {
  const double now = now_s();
  const double elapsed_s = std::min(now - flushed_s_.value_or(0), kLongestBurstS);
  const std::size_t live_bytes = flushed_s_ ? fresh_bytes_ : 0;
  double budget = static_cast<double>(live_bytes) + elapsed_s * kCatchUpBytesPerSecond;
  flushed_s_ = now;
  fresh_bytes_ = 0;
  for (; !queue_.empty() && budget > 0; queue_.pop_front()) {
    const Datagram& next = queue_.front();
    if (send(g_socket_get_fd(next.socket), next.bytes.data(), next.bytes.size(), MSG_DONTWAIT) <
            0 &&
        errno == EAGAIN) {
      break;
    }
    budget -= static_cast<double>(next.bytes.size());
    queued_bytes_ -= next.bytes.size();
  }
  if (queued_bytes_ > kLargestBacklogBytes) {
    ended = kTooSlow;
  }
}

}  // namespace speechprivacy::serve
