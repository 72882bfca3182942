#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "serve/config/config.h"

namespace speechprivacy::serve {

// A line of JSON for each change in what applies to a stream. Any thread may write.
class AuditLog {
 public:
  // An empty path turns it off. Returns true for a new path, and throws if that cannot be written.
  bool move_to(const std::string& path);

  void started(const StreamConfig& stream) const;
  void connected(const StreamConfig& stream, const std::vector<std::string>& tracks) const;
  void outage(const StreamConfig& stream, const std::string& cause) const;
  void stopped(const StreamConfig& stream) const;

 private:
  void append(const std::string& line) const;

  mutable std::mutex mutex_;
  std::string path_;
};

}  // namespace speechprivacy::serve
