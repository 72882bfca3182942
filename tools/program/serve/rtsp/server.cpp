#include "serve/rtsp/server.h"

#include <gst/rtsp-server/rtsp-server.h>

#include <list>

#include "serve/config/access.h"
#include "serve/log.h"
#include "serve/rtsp/viewer.h"

namespace speechprivacy::serve {
namespace {

constexpr std::size_t kMostViewers = 4096;
constexpr int kBacklog = 1024;
constexpr gulong kRestAfterFailureUs = 20'000;

Owned<GSocket> listen_on(const ServerConfig& config) {
  const Owned<GstRTSPServer> server(gst_rtsp_server_new());
  gst_rtsp_server_set_address(server.get(), config.address.c_str());
  gst_rtsp_server_set_service(server.get(), std::to_string(config.port).c_str());
  gst_rtsp_server_set_backlog(server.get(), kBacklog);
  return Owned<GSocket>(or_throw(
      "cannot listen on " + host_and_port(config.address, config.port),
      [&](GError** error) { return gst_rtsp_server_create_socket(server.get(), nullptr, error); }));
}

}  // namespace

struct RtspServer::Parts {
  const Site& site;
  Owned<GSocket> socket;
  Owned<GSource, g_source_destroy> source{};
  Owned<GTlsCertificate> certificate{};
  Owned<GstRTSPAuth> auth{};
  std::list<Viewer> viewers{};
};

RtspServer::RtspServer(const ServerConfig& config, const Site& site)
    : parts_(new Parts{site, listen_on(config)}) {
  const Owned<GSource, g_source_unref> source(
      g_socket_create_source(parts_->socket.get(), G_IO_IN, nullptr));
  const GSocketSourceFunc on_knock = [](GSocket*, GIOCondition, gpointer self) -> gboolean {
    static_cast<RtspServer*>(self)->accept();
    return G_SOURCE_CONTINUE;
  };
  g_source_set_callback(source.get(), G_SOURCE_FUNC(on_knock), this, nullptr);
  g_source_attach(source.get(), nullptr);
  parts_->source.reset(source.get());
}

RtspServer::~RtspServer() = default;

int RtspServer::port() const { return local_port(parts_->socket.get()); }

void RtspServer::reconfigure(GTlsCertificate* certificate) {
  parts_->certificate.reset(certificate != nullptr ? G_TLS_CERTIFICATE(g_object_ref(certificate))
                                                   : nullptr);
  parts_->auth.reset(gst_rtsp_auth_new());
  gst_rtsp_auth_set_supported_methods(parts_->auth.get(), GST_RTSP_AUTH_DIGEST);
  gst_rtsp_auth_set_realm(parts_->auth.get(), kRealm);
  for (const Account& account : parts_->site.config().accounts) {
    const char* user = account.login.user.c_str();
    const Owned<GstRTSPToken, gst_rtsp_token_unref> token(
        gst_rtsp_token_new("user", G_TYPE_STRING, user, nullptr));
    gst_rtsp_auth_add_digest(parts_->auth.get(), user, account.login.password.c_str(), token.get());
  }
  for (Viewer& viewer : parts_->viewers) {
    viewer.reconsider();
  }
}

void RtspServer::accept() {
  GstRTSPConnection* accepted = nullptr;
  if (gst_rtsp_connection_accept(parts_->socket.get(), &accepted, nullptr) != GST_RTSP_OK) {
    // Without free descriptors, the same connection would knock again at once.
    return g_usleep(kRestAfterFailureUs);
  }
  Connection connection(accepted);
  if (parts_->viewers.size() >= kMostViewers) {
    return;
  }
  if (parts_->certificate) {
    GTlsConnection* tls = gst_rtsp_connection_get_tls(accepted, nullptr);
    if (tls == nullptr) {
      return;
    }
    g_tls_connection_set_certificate(tls, parts_->certificate.get());
  }
  parts_->viewers.emplace_back(std::move(connection), parts_->site, parts_->auth);
  if (parts_->viewers.size() == kMostViewers) {
    log("rtsp", "the limit of " + std::to_string(kMostViewers) + " connections is reached");
  }
}

void RtspServer::tend() {
  parts_->viewers.remove_if([](Viewer& viewer) { return !viewer.tend(); });
}

}  // namespace speechprivacy::serve
