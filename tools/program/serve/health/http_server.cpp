#include "serve/health/http_server.h"

#include <sys/socket.h>

#include "page.h"
#include "serve/config/access.h"
#include "serve/health/json.h"
#include "serve/health/metrics.h"
#include "serve/rtsp/sockets.h"

namespace speechprivacy::serve {
namespace {

constexpr const char* kPlainText = "text/plain; charset=utf-8";

void respond(SoupServerMessage* message, int status, const char* type, const std::string& body) {
  soup_server_message_set_status(message, status, nullptr);
  soup_server_message_set_response(message, type, SOUP_MEMORY_COPY, body.data(), body.size());
  SoupMessageHeaders* headers = soup_server_message_get_response_headers(message);
  soup_message_headers_replace(headers, "Cache-Control", "no-store");
  soup_message_headers_replace(headers, "X-Content-Type-Options", "nosniff");
  soup_message_headers_replace(
      headers, "Content-Security-Policy",
      "default-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'");
}

void respond_with_health(SoupServerMessage* message, const std::vector<StreamReport>& reports) {
  std::string faults;
  for (const auto& [config, status, viewers] : reports) {
    if (!status.connected) {
      faults += config->path + ": not connected: " + status.problem + "\n";
    } else if (!status.audio_problem.empty()) {
      faults += config->path + ": " + status.audio_problem + "\n";
    }
  }
  respond(message, faults.empty() ? SOUP_STATUS_OK : SOUP_STATUS_SERVICE_UNAVAILABLE, kPlainText,
          faults.empty() ? "ok\n" : faults);
}

// A web page can point its own name at loopback, and would then be allowed to read the answers.
bool names_this_machine(SoupServerMessage* message) {
  const char* host = g_uri_get_host(soup_server_message_get_uri(message));
  return host != nullptr && (g_hostname_is_ip_address(host) || g_str_equal(host, "localhost"));
}

const Account* account_of(gpointer site, const char* user) {
  return find_account(static_cast<const Site*>(site)->config().accounts, user);
}

char* digest_secret(SoupAuthDomain* /*domain*/, SoupServerMessage* /*message*/, const char* user,
                    gpointer site) {
  const Account* account = account_of(site, user);
  return account != nullptr ? soup_auth_domain_digest_encode_password(
                                  user, kRealm, account->login.password.c_str())
                            : nullptr;
}

gboolean accepts_basic(SoupAuthDomain* /*domain*/, SoupServerMessage* /*message*/, const char* user,
                       const char* password, gpointer site) {
  // Hashes are compared, so that the time taken tells nothing of the password.
  const auto hash = [](const char* text) {
    return take_text(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1));
  };
  const Account* account = account_of(site, user);
  return account != nullptr && hash(password) == hash(account->login.password.c_str());
}

}  // namespace

HttpServer::HttpServer(const ServerConfig& config, const Site& site, GTlsCertificate* certificate)
    : site_(site),
      server_(soup_server_new("tls-certificate", certificate, nullptr)),
      digest_(soup_auth_domain_digest_new("realm", kRealm, "auth-callback", digest_secret,
                                          "auth-data", &site, nullptr)),
      basic_(soup_auth_domain_basic_new("realm", kRealm, "auth-callback", accepts_basic,
                                        "auth-data", &site, nullptr)) {
  // For a new connection this comes at once, before it has sent anything.
  const auto on_start = +[](SoupServer*, SoupServerMessage* message, HttpServer* self) {
    soup_message_body_set_accumulate(soup_server_message_get_request_body(message), FALSE);
    self->connections_.note_request(soup_server_message_get_socket(message), now_s());
  };
  g_signal_connect(server_.get(), "request-started", G_CALLBACK(on_start), this);
  const auto on_request = [](SoupServer*, SoupServerMessage* message, const char* path, GHashTable*,
                             gpointer self) {
    static_cast<const HttpServer*>(self)->answer(message, path);
  };
  soup_server_add_handler(server_.get(), nullptr, on_request, this, nullptr);
  const int port = config.http_port.value_or(0);
  or_throw("cannot listen on " + host_and_port(config.address, port) + " (http_port)",
           [&](GError** error) {
             return soup_server_listen(
                 server_.get(), socket_address(config.address, port).get(),
                 SoupServerListenOptions(certificate != nullptr ? SOUP_SERVER_LISTEN_HTTPS : 0),
                 error);
           });
  // libsoup leaves room for ten connections to wait, and GLib cannot change that afterwards.
  listen(g_socket_get_fd(listener()), SOMAXCONN);
}

HttpServer::~HttpServer() { soup_server_disconnect(server_.get()); }

GSocket* HttpServer::listener() const {
  const Owned<GSList, g_slist_free> sockets(soup_server_get_listeners(server_.get()));
  return G_SOCKET(sockets->data);
}

int HttpServer::port() const { return local_port(listener()); }

void HttpServer::renew(GTlsCertificate* certificate) {
  if (certificate != nullptr) {
    soup_server_set_tls_certificate(server_.get(), certificate);
  }
}

std::optional<std::string> HttpServer::admit(SoupServerMessage* message) const {
  const Config& config = site_.config();
  if (config.accounts.empty()) {
    if (config.server.anonymous || names_this_machine(message)) {
      return "";
    }
    respond(message, SOUP_STATUS_FORBIDDEN, kPlainText, "use this machine's loopback address\n");
    return std::nullopt;
  }
  // Basic is never asked for. It is taken because Prometheus has no Digest.
  for (SoupAuthDomain* domain : {digest_.get(), basic_.get()}) {
    if (char* user = soup_auth_domain_accepts(domain, message)) {
      return take_text(user);
    }
  }
  soup_auth_domain_challenge(digest_.get(), message);
  return std::nullopt;
}

void HttpServer::answer(SoupServerMessage* message, const std::string& path) const {
  const std::string method = soup_server_message_get_method(message);
  if (method != "GET" && method != "HEAD") {
    return respond(message, SOUP_STATUS_METHOD_NOT_ALLOWED, kPlainText, "only GET\n");
  }
  // Open to probes, since it tells nothing about any camera.
  if (path == "/healthz") {
    return respond(message, SOUP_STATUS_OK, kPlainText, "ok\n");
  }
  const std::optional<std::string> user = admit(message);
  if (!user) {
    return;
  }
  if (path == "/") {
    respond(message, SOUP_STATUS_OK, "text/html; charset=utf-8", kPageHtml);
  } else if (path == "/status.js") {
    respond(message, SOUP_STATUS_OK, "text/javascript; charset=utf-8", kPageScript);
  } else if (path == "/status.json") {
    respond(message, SOUP_STATUS_OK, "application/json", status_json(site_.reports_for(*user)));
  } else if (path == "/metrics") {
    respond(message, SOUP_STATUS_OK, "text/plain; version=0.0.4; charset=utf-8",
            metrics_text(site_.reports_for(*user), static_cast<std::int64_t>(unix_time_s())));
  } else if (path == "/health") {
    respond_with_health(message, site_.reports_for(*user));
  } else {
    respond(message, SOUP_STATUS_NOT_FOUND, kPlainText, "not found\n");
  }
}

}  // namespace speechprivacy::serve
