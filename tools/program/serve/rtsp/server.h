#pragma once

#include <gio/gio.h>

#include <memory>

#include "serve/site.h"

namespace speechprivacy::serve {

// Accepts viewers, on the main loop.
class RtspServer {
 public:
  // Listens at once, or throws. `site` must outlive it.
  RtspServer(const ServerConfig& config, const Site& site);
  ~RtspServer();
  RtspServer(const RtspServer&) = delete;
  RtspServer& operator=(const RtspServer&) = delete;

  int port() const;

  // Takes up the site's accounts, and `certificate`, which may be null.
  void reconfigure(GTlsCertificate* certificate);

  // Call often.
  void tend();

 private:
  void accept();

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace speechprivacy::serve
