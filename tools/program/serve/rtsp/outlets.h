#pragma once

#include <deque>
#include <optional>

#include "serve/relay/mount.h"
#include "serve/rtsp/message.h"
#include "serve/rtsp/sockets.h"

namespace speechprivacy::serve {

// Watches `connection` from `context`, with room for a viewer that falls behind for a while.
Watch watch_connection(GstRTSPConnection* connection, GstRTSPWatchFuncs callbacks, gpointer data,
                       GMainContext* context);

// Sends inside an RTSP connection, all that a turn brings in one write.
class TcpOutlet final : public Outlet {
 public:
  // `watch` must outlive it.
  explicit TcpOutlet(GstRTSPWatch* watch) : watch_(watch) {}

  void set_up(Track track, int channel) { channels_[track] = channel; }

  void add(Track track, bool is_rtcp, ByteView packet) override;
  void flush() override;

 private:
  GstRTSPWatch* watch_;
  std::array<std::optional<int>, kTracks> channels_;
  Owned<GByteArray, g_byte_array_unref> frames_;
};

class UdpOutlet final : public Outlet {
 public:
  // Returns our port for RTP.
  int set_up(Track track, const std::string& own_ip, const std::string& viewer_ip, int rtp_port,
             int rtcp_port);

  void add(Track track, bool is_rtcp, ByteView packet) override;
  void flush() override;

 private:
  struct Datagram {
    GSocket* socket;
    Bytes bytes;
  };

  std::array<std::optional<UdpPair>, kTracks> pairs_;
  std::deque<Datagram> queue_;
  std::size_t queued_bytes_ = 0;
  std::size_t fresh_bytes_ = 0;
  std::optional<double> flushed_s_;
};

}  // namespace speechprivacy::serve
