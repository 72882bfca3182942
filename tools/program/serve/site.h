#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "serve/config/config.h"
#include "serve/health/audit_log.h"
#include "serve/health/status.h"

namespace speechprivacy::serve {

class Mount;

// The running streams and the configuration in force. For the main thread only.
class Site {
 public:
  Site();
  ~Site();
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  const Config& config() const { return config_; }

  // Streams whose settings are unchanged are not touched, and the others keep their viewers.
  // Throws, with nothing changed, if the audit log cannot be written.
  void apply(Config config);

  // Null for an unknown path.
  std::shared_ptr<Mount> mount_at(const std::string& path) const;
  // Of the streams that `user` may watch, in the order of the configuration.
  std::vector<StreamReport> reports_for(const std::string& user) const;
  std::vector<StreamReport> reports() const;

  // Call every second.
  void send_reports() const;

 private:
  struct Stream;

  void retire(const Config& next);

  Config config_;
  AuditLog audit_;
  std::map<std::string, std::unique_ptr<Stream>> streams_;
};

}  // namespace speechprivacy::serve
