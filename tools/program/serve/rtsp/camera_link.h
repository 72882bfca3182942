#pragma once

#include <functional>
#include <optional>
#include <string>

#include "serve/config/config.h"
#include "serve/rtsp/client.h"
#include "serve/rtsp/deinterleaver.h"
#include "serve/rtsp/sdp.h"
#include "serve/rtsp/sequencer.h"
#include "serve/rtsp/sockets.h"

namespace speechprivacy::serve {

// One RTSP session with a camera. Throws as RtspClient does.
class CameraLink {
 public:
  struct Receiver {
    std::function<void(Track, const RtpPacket&, double arrival_s)> on_packet;
    std::function<void(Track, const SenderReport&, double arrival_s)> on_report;
  };

  // Connects, logs in and asks for the description.
  CameraLink(const Endpoint& camera, Transport transport, GCancellable* stop);
  ~CameraLink();
  CameraLink(const CameraLink&) = delete;
  CameraLink& operator=(const CameraLink&) = delete;

  const Offer& offer() const { return offer_; }
  bool uses_udp() const { return transport_ == Transport::kUdp; }

  // Tracks that are not set up are never sent, or else dropped here.
  void set_up(Track track, const OfferedTrack& offered);
  void play(Receiver receiver);

  // Waits until something comes, for `timeout_s` at most, and passes it on. Returns true if more
  // is waiting.
  bool receive(double timeout_s);

 private:
  struct Inlet {
    // For RTP and RTCP.
    std::array<int, 2> channels{-1, -1};
    std::optional<UdpPair> udp;
    Sequencer sequencer;
  };

  std::string resolve(const std::string& control) const;
  void set_up_over(Transport transport, Track track, const std::string& url);
  bool read_connection();
  void watch_tls();
  bool read_tls();
  bool read_datagrams(Track track, bool is_rtcp);
  void take_frame(int channel, ByteView bytes, double arrival_s);
  void take(Track track, bool is_rtcp, ByteView bytes, double arrival_s);
  void take_message(std::string_view text);
  auto sink_for(Track track);

  RtspClient client_;
  Transport transport_;
  std::string base_url_;
  Offer offer_;
  GstRTSPMethod keep_alive_ = GST_RTSP_OPTIONS;
  double keep_alive_interval_s_ = 0;
  double next_keep_alive_s_ = 0;
  bool has_session_ = false;
  std::array<Inlet, kTracks> inlets_;
  Receiver receiver_;
  Deinterleaver deinterleaver_;
  Owned<GInetAddress> camera_ip_;
  Bytes datagram_;
  Owned<GMainContext, g_main_context_unref> tls_context_;
  Watch tls_watch_;
  Message tls_message_;
  bool tls_closed_ = false;
};

}  // namespace speechprivacy::serve
