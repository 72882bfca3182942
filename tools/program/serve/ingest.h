#pragma once

#include <string>
#include <vector>

#include "serve/health/audit_log.h"
#include "serve/health/status.h"
#include "serve/relay/mount.h"
#include "serve/retrier.h"

namespace speechprivacy::serve {

class CameraLink;
class Relay;

// Keeps one camera stream flowing into its mount, under one configuration.
class Ingest {
 public:
  // The references must outlive it.
  Ingest(StreamConfig config, Mount& mount, Monitor& monitor, const AuditLog& audit);

  void request_stop() { retrier_.request_stop(); }

 private:
  struct Selection {
    Formats formats;
    std::string audio_problem;
    // What becomes of each of the camera's tracks.
    std::vector<std::string> notes;
  };

  void connect(GCancellable* stop);
  Selection select_tracks(CameraLink& link) const;
  void pump(CameraLink& link, Relay& relay, GCancellable* stop);
  void watch(const Relay& relay, double started_s) const;
  void note_connected();
  void note_failure(const std::string& cause);

  StreamConfig config_;
  Mount& mount_;
  Monitor& monitor_;
  const AuditLog& audit_;
  Selection selection_;
  bool connected_ = false;
  std::string cause_;
  Retrier retrier_;
};

}  // namespace speechprivacy::serve
