#include "serve/health/audit_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "serve/handles.h"
#include "serve/health/json.h"
#include "serve/log.h"

namespace speechprivacy::serve {
namespace {

// Opened for each line, so that the file can be rotated without a signal.
void append_to(const std::string& path, const std::string& text) {
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640);
  errno = file >= 0 ? ENOSPC : errno;
  const bool written = file >= 0 && write(file, text.data(), text.size()) == std::ssize(text);
  const int cause = errno;
  if (file >= 0) {
    close(file);
  }
  if (!written) {
    throw std::runtime_error("cannot write the audit log " + path + ": " + g_strerror(cause));
  }
}

}  // namespace

bool AuditLog::move_to(const std::string& path) {
  if (!path.empty()) {
    append_to(path, "");
  }
  const std::scoped_lock lock(mutex_);
  return std::exchange(path_, path) != path;
}

void AuditLog::append(const std::string& line) const {
  const std::scoped_lock lock(mutex_);
  try {
    if (!path_.empty()) {
      append_to(path_, line + "\n");
    }
  } catch (const std::runtime_error& error) {
    log("audit", error.what() + (": " + line));
  }
}

void AuditLog::started(const StreamConfig& stream) const { append(audit_settings_json(stream)); }

void AuditLog::connected(const StreamConfig& stream, const std::vector<std::string>& tracks) const {
  append(audit_event_json(stream, "connected", tracks));
}

void AuditLog::outage(const StreamConfig& stream, const std::string& cause) const {
  append(audit_event_json(stream, "outage", {cause}));
}

void AuditLog::stopped(const StreamConfig& stream) const {
  append(audit_event_json(stream, "stopped", {}));
}

}  // namespace speechprivacy::serve
