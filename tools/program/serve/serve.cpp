#include <glib-unix.h>

#include <functional>
#include <tuple>

#include "serve/commands.h"
#include "serve/health/http_server.h"
#include "serve/log.h"
#include "serve/process.h"
#include "serve/rtsp/server.h"
#include "serve/rtsp/sockets.h"

namespace speechprivacy::serve {
namespace {

constexpr guint kTendingMs = 100;
constexpr guint kReportingMs = 1000;

// Calls a function from the main loop whenever a source fires, for as long as it lives.
class Trigger {
 public:
  Trigger(GSource* source, std::function<void()> call) : source_(source), call_(std::move(call)) {
    const auto fire = [](gpointer self) -> gboolean {
      static_cast<Trigger*>(self)->call_();
      return G_SOURCE_CONTINUE;
    };
    g_source_set_callback(source, fire, this, nullptr);
    g_source_attach(source, nullptr);
  }
  ~Trigger() { g_source_destroy(source_.get()); }
  Trigger(const Trigger&) = delete;
  Trigger& operator=(const Trigger&) = delete;

 private:
  Owned<GSource, g_source_unref> source_;
  std::function<void()> call_;
};

Owned<GTlsCertificate> certificate_of(const ServerConfig& server) {
  return server.tls_certificate.empty() ? nullptr
                                        : load_certificate(server.tls_certificate, server.tls_key);
}

auto sockets_of(const ServerConfig& server) {
  return std::tuple(server.address, server.port, server.http, server.http_port,
                    server.tls_certificate.empty());
}

class Server {
 public:
  explicit Server(const Config& config) : rtsp_(config.server, site_) {
    const ServerConfig& server = config.server;
    const std::string secure = server.tls_certificate.empty() ? "://" : "s://";
    rtsp_url_ = "rtsp" + secure + host_and_port(server.address, rtsp_.port());
    if (server.http) {
      const int port = http_.emplace(server, site_, certificate_of(server).get()).port();
      log("status", "http" + secure + host_and_port(server.address, port) + "/");
    }
    apply(config);
    log("listening", rtsp_url_);
  }

  void reload(const ConfigSource& source) {
    try {
      Config config = load_config(source);
      if (sockets_of(config.server) != sockets_of(site_.config().server)) {
        throw std::runtime_error("the address, the ports and the use of TLS need a restart");
      }
      apply(std::move(config));
      log("reload", "done");
    } catch (const std::exception& error) {
      log("reload", std::string("refused, the old configuration stays: ") + error.what());
    }
  }

  void tend() {
    rtsp_.tend();
    if (http_) {
      http_->tend();
    }
  }

  void send_reports() const { site_.send_reports(); }

 private:
  void apply(Config config) {
    const auto certificate = certificate_of(config.server);
    std::vector<std::string> added;
    for (const StreamConfig& stream : config.streams) {
      if (!site_.mount_at(stream.path)) {
        added.push_back(stream.path);
      }
    }
    site_.apply(std::move(config));
    rtsp_.reconfigure(certificate.get());
    if (http_) {
      http_->renew(certificate.get());
    }
    for (const std::string& path : added) {
      log(path, "served at " + rtsp_url_ + "/" + path);
    }
  }

  Site site_;
  RtspServer rtsp_;
  std::optional<HttpServer> http_;
  std::string rtsp_url_;
};

}  // namespace

void run_server(const ConfigSource& source) {
  prepare_process();
  std::optional<Server> server;
  bool running = true;
  const Trigger terminate(g_unix_signal_source_new(SIGTERM), [&] { running = false; });
  const Trigger interrupt(g_unix_signal_source_new(SIGINT), [&] { running = false; });
  const Trigger reload(g_unix_signal_source_new(SIGHUP), [&] { server->reload(source); });
  const Trigger tend(g_timeout_source_new(kTendingMs), [&] { server->tend(); });
  const Trigger report(g_timeout_source_new(kReportingMs), [&] { server->send_reports(); });
  server.emplace(load_config(source));
  while (running) {
    g_main_context_iteration(nullptr, TRUE);
  }
  server.reset();
  log("server", "stopped");
}

}  // namespace speechprivacy::serve
