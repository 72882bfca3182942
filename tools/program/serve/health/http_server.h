#pragma once

#include <libsoup/soup.h>

#include <optional>
#include <string>

#include "serve/handles.h"
#include "serve/health/connection_limit.h"
#include "serve/site.h"

namespace speechprivacy::serve {

// The status page, the metrics and the health checks, on the main loop.
class HttpServer {
 public:
  // Listens at once, or throws. `site` must outlive it. `certificate` may be null.
  HttpServer(const ServerConfig& config, const Site& site, GTlsCertificate* certificate);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  int port() const;
  void renew(GTlsCertificate* certificate);
  // Closes idle connections.
  void tend() { connections_.tend(now_s()); }

 private:
  GSocket* listener() const;
  void answer(SoupServerMessage* message, const std::string& path) const;
  std::optional<std::string> admit(SoupServerMessage* message) const;

  const Site& site_;
  ConnectionLimit connections_;
  Owned<SoupServer> server_;
  Owned<SoupAuthDomain> digest_;
  Owned<SoupAuthDomain> basic_;
};

}  // namespace speechprivacy::serve
