#pragma once

#include <gst/rtsp-server/rtsp-client.h>

#include <memory>
#include <optional>
#include <string>

#include "serve/rtsp/outlets.h"
#include "serve/site.h"

namespace speechprivacy::serve {

// One viewer's connection. gst-rtsp-server logs it in, keeps its session and answers what is not
// about media. The rest is answered from a Mount: the library's own media would add a pipeline and
// its threads to every stream, and block while a camera is away.
class Viewer {
 public:
  // `site` and `auth` must outlive it. What `auth` holds may be replaced.
  Viewer(Connection connection, const Site& site, const Owned<GstRTSPAuth>& auth);
  ~Viewer();
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;

  // Call often. False once the connection is over.
  bool tend();

  // Ends the connection unless the new configuration still allows it.
  void reconsider();

 private:
  void take(GstRTSPMessage& request);
  GstRTSPStatusCode answer(GstRTSPMessage& request);
  bool log_in(GstRTSPMessage& request);
  bool select_stream(const std::string& path);
  GstRTSPStatusCode describe(const GstRTSPMessage& request);
  GstRTSPStatusCode set_up(const GstRTSPMessage& request, Track track);
  std::optional<std::string> set_up_transport(const GstRTSPTransport& wish, Track track);
  GstRTSPStatusCode play(const GstRTSPMessage& request);
  void pause();
  void tear_down();
  void send(const Message& response);
  Outlet* outlet();

  const Site& site_;
  const Owned<GstRTSPAuth>& auth_;
  Owned<GstRTSPClient> client_;
  GstRTSPConnection* connection_;
  Owned<GstRTSPSessionPool> sessions_;
  Watch watch_;
  bool closed_ = false;
  double idle_since_s_;

  std::optional<Login> login_;
  int challenges_ = 0;

  std::string path_;
  std::shared_ptr<Mount> mount_;
  // What the viewer was told, or assumes.
  std::optional<Mount::Description> description_;
  // A DESCRIBE that waits for the camera's first answer.
  Message waiting_;

  Owned<GstRTSPSession> session_;
  std::array<std::string, kTracks> track_urls_;
  std::optional<TcpOutlet> tcp_;
  std::optional<UdpOutlet> udp_;
  bool playing_ = false;
};

}  // namespace speechprivacy::serve
