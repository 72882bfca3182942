#include "serve/rtsp/client.h"

#include <format>
#include <utility>

#include "serve/rtsp/sockets.h"

namespace speechprivacy::serve {
namespace {

constexpr gint64 kTimeoutUs = 5 * G_USEC_PER_SEC;
constexpr gint64 kFarewellTimeoutUs = 100'000;

// Servers that also offer SHA-256 list it first, but GStreamer has only MD5.
bool is_md5_digest(const GstRTSPAuthCredential& challenge) {
  for (GstRTSPAuthParam** param = challenge.params; param != nullptr && *param != nullptr;
       ++param) {
    if (g_ascii_strcasecmp((*param)->name, "algorithm") == 0 && (*param)->value != nullptr &&
        g_ascii_strcasecmp((*param)->value, "MD5") != 0) {
      return false;
    }
  }
  return challenge.scheme == GST_RTSP_AUTH_DIGEST && challenge.params != nullptr;
}

}  // namespace

RtspClient::RtspClient(const Endpoint& endpoint, GCancellable* stop)
    : endpoint_(endpoint), stop_(stop) {
  // Threads that meet in this function's first call can come out with errno set, which GStreamer's
  // parser then takes for a fault in the camera's answer.
  g_ascii_strtoll("0", nullptr, 10);
  GstRTSPUrl* parsed = nullptr;
  const std::string root = (uses_tls() ? "rtsps://" : "rtsp://") + endpoint.host;
  check(gst_rtsp_url_parse(root.c_str(), &parsed), "reading the address of");
  const Owned<GstRTSPUrl, gst_rtsp_url_free> url(parsed);
  GstRTSPConnection* created = nullptr;
  check(gst_rtsp_connection_create(parsed, &created), "connecting to");
  connection_.reset(created);
  gst_rtsp_connection_set_content_length_limit(created, kLargestBodyBytes);
  if (uses_tls()) {
    trust_ca_file();
  }
  const auto interrupt = +[](GCancellable* /*stop*/, RtspClient* self) {
    gst_rtsp_connection_flush(self->connection(), TRUE);
    // Flushing does not reach a read in the middle of a message.
    if (GSocket* socket = self->connected_socket_) {
      g_socket_shutdown(socket, TRUE, FALSE, nullptr);
    }
  };
  stop_handler_ = g_cancellable_connect(stop, G_CALLBACK(interrupt), this, nullptr);
}

RtspClient::~RtspClient() {
  g_cancellable_disconnect(stop_, stop_handler_);
  // Closing TLS would otherwise wait for a peer that has stopped reading.
  if (GSocket* socket = connected_socket_) {
    g_socket_shutdown(socket, TRUE, TRUE, nullptr);
    g_object_unref(socket);
  }
}

void RtspClient::trust_ca_file() {
  if (!endpoint_.ca_file.empty()) {
    trusted_ = load_certificate(endpoint_.ca_file);
    const Owned<GTlsDatabase> authorities(or_throw("cannot load ca_file", [&](GError** error) {
      const std::string path =
          take_text(g_canonicalize_filename(endpoint_.ca_file.c_str(), nullptr));
      return g_tls_file_database_new(path.c_str(), error);
    }));
    gst_rtsp_connection_set_tls_database(connection(), authorities.get());
  }
  // A camera's own certificate rarely names the address that it was given.
  const auto accept_if_same = [](GTlsConnection* /*tls*/, GTlsCertificate* offered,
                                 GTlsCertificateFlags /*faults*/, gpointer data) -> gboolean {
    RtspClient& self = *static_cast<RtspClient*>(data);
    self.certificate_refused_ =
        !self.trusted_ || !g_tls_certificate_is_same(offered, self.trusted_.get());
    return !self.certificate_refused_;
  };
  gst_rtsp_connection_set_accept_certificate_func(connection(), accept_if_same, this, nullptr);
}

void RtspClient::connect() {
  const GstRTSPResult result = gst_rtsp_connection_connect_usec(connection(), kTimeoutUs);
  if (certificate_refused_) {
    throw std::runtime_error("the certificate of " + endpoint_.host +
                             " is not trusted: name it in ca_file");
  }
  if (result == GST_RTSP_ERROR) {
    throw std::runtime_error("cannot connect to " + endpoint_.host +
                             ": refused, unreachable or unknown");
  }
  check(result, "connecting to");
  connected_socket_ = G_SOCKET(g_object_ref(socket()));
}

void RtspClient::check(GstRTSPResult result, const char* doing) const {
  if (result != GST_RTSP_OK) {
    throw std::runtime_error(take_text(gst_rtsp_strresult(result)) + " (" + doing + " " +
                             endpoint_.host + ")");
  }
}

void RtspClient::send(GstRTSPMethod method, const std::string& url, const Headers& headers,
                      const std::string& sdp) {
  const Message request = new_request(method, url);
  for (const auto& [field, text] : headers) {
    add_header(*request, field, text);
  }
  if (!sdp.empty()) {
    set_sdp(*request, sdp);
  }
  check(gst_rtsp_connection_send_usec(connection(), request.get(), kTimeoutUs), "writing to");
}

Message RtspClient::receive_response() {
  for (const gint64 deadline = g_get_monotonic_time() + kTimeoutUs;;) {
    Message message = new_message();
    check(g_get_monotonic_time() > deadline
              ? GST_RTSP_ETIMEOUT
              : gst_rtsp_connection_receive_usec(connection(), message.get(), kTimeoutUs),
          "reading from");
    if (message->type == GST_RTSP_MESSAGE_RESPONSE) {
      return message;
    }
    if (message->type == GST_RTSP_MESSAGE_DATA && on_early_data) {
      on_early_data(message->type_data.data.channel, body_of(*message));
    }
  }
}

Message RtspClient::request(GstRTSPMethod method, const std::string& url, const Headers& headers,
                            const std::string& sdp) {
  send(method, url, headers, sdp);
  Message response = receive_response();
  const auto status = [&] { return response->type_data.response.code; };
  // A password is tried once. One that has worked may meet a new nonce.
  if (status() == GST_RTSP_STS_UNAUTHORIZED && (!sends_login_ || has_logged_in_)) {
    if (endpoint_.login.user.empty()) {
      throw Refusal(endpoint_.host + " wants a login: set user and password", status());
    }
    if (!take_challenge(*response)) {
      throw Refusal(endpoint_.host + " offers neither Digest with MD5 nor Basic", status());
    }
    send(method, url, headers, sdp);
    response = receive_response();
  }
  if (status() == GST_RTSP_STS_UNAUTHORIZED) {
    throw Refusal(endpoint_.host + " refused the user or password", status());
  }
  if (status() / 100 != 2) {
    const char* meaning = gst_rtsp_status_as_text(status());
    throw Refusal(
        std::format("{} answered {} with {} {}", endpoint_.host, gst_rtsp_method_as_text(method),
                    std::to_underlying(status()), meaning != nullptr ? meaning : ""),
        status());
  }
  has_logged_in_ = sends_login_;
  return response;
}

bool RtspClient::take_challenge(GstRTSPMessage& response) {
  tidy_credentials(response, GST_RTSP_HDR_WWW_AUTHENTICATE);
  const Owned<GstRTSPAuthCredential*, gst_rtsp_auth_credentials_free> challenges(
      gst_rtsp_message_parse_auth_credentials(&response, GST_RTSP_HDR_WWW_AUTHENTICATE));
  GstRTSPAuthMethod method = GST_RTSP_AUTH_NONE;
  for (auto** each = challenges.get(); each != nullptr && *each != nullptr; ++each) {
    if (is_md5_digest(**each)) {
      method = GST_RTSP_AUTH_DIGEST;
      gst_rtsp_connection_clear_auth_params(connection());
      for (GstRTSPAuthParam** param = (*each)->params; *param != nullptr; ++param) {
        gst_rtsp_connection_set_auth_param(connection(), (*param)->name, (*param)->value);
      }
      break;
    }
    method = (*each)->scheme == GST_RTSP_AUTH_BASIC ? GST_RTSP_AUTH_BASIC : method;
  }
  sends_login_ = method != GST_RTSP_AUTH_NONE &&
                 gst_rtsp_connection_set_auth(connection(), method, endpoint_.login.user.c_str(),
                                              endpoint_.login.password.c_str()) == GST_RTSP_OK;
  return sends_login_;
}

void RtspClient::tear_down(const std::string& url) noexcept {
  gst_rtsp_connection_flush(connection(), FALSE);
  gst_rtsp_connection_send_usec(connection(), new_request(GST_RTSP_TEARDOWN, url).get(),
                                kFarewellTimeoutUs);
}

}  // namespace speechprivacy::serve
