#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "serve/config/endpoint.h"
#include "serve/rtsp/message.h"

namespace speechprivacy::serve {

// The other side answered a request with an error.
struct Refusal : std::runtime_error {
  Refusal(const std::string& cause, int status) : std::runtime_error(cause), status(status) {}

  bool is_of_login() const {
    return status == GST_RTSP_STS_UNAUTHORIZED || status == GST_RTSP_STS_FORBIDDEN;
  }

  int status;
};

// Our side of a connection to a camera or another server. Calls block, for a few seconds at most,
// or until `stop` is cancelled. They throw std::runtime_error, which names no more than the host.
class RtspClient {
 public:
  using Headers = std::map<GstRTSPHeaderField, std::string>;

  RtspClient(const Endpoint& endpoint, GCancellable* stop);
  ~RtspClient();
  RtspClient(const RtspClient&) = delete;
  RtspClient& operator=(const RtspClient&) = delete;

  void connect();

  // Logs in if asked to. Throws Refusal for any answer but success.
  Message request(GstRTSPMethod method, const std::string& url, const Headers& headers = {},
                  const std::string& sdp = "");
  // Leaves the answer to whoever reads the connection.
  void send(GstRTSPMethod method, const std::string& url, const Headers& headers = {},
            const std::string& sdp = "");
  // Prepares the next request's login from a 401. False if it offers no method that we have.
  bool take_challenge(GstRTSPMessage& response);
  // Frees the session at once, since cameras allow only a few.
  void tear_down(const std::string& url) noexcept;

  GstRTSPConnection* connection() const { return connection_.get(); }
  GSocket* socket() const { return gst_rtsp_connection_get_read_socket(connection()); }
  bool uses_tls() const { return endpoint_.url.starts_with("rtsps"); }

  // Gets interleaved packets that come ahead of an answer.
  std::function<void(int channel, ByteView packet)> on_early_data;

 private:
  void trust_ca_file();
  void check(GstRTSPResult result, const char* doing) const;
  Message receive_response();

  const Endpoint& endpoint_;
  GCancellable* stop_;
  Connection connection_;
  Owned<GTlsCertificate> trusted_;
  bool certificate_refused_ = false;
  bool has_logged_in_ = false;
  bool sends_login_ = false;
  std::atomic<GSocket*> connected_socket_ = nullptr;
  gulong stop_handler_ = 0;
};

}  // namespace speechprivacy::serve
