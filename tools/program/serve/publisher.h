#pragma once

#include <string>

#include "serve/health/status.h"
#include "serve/relay/mount.h"
#include "serve/retrier.h"

namespace speechprivacy::serve {

// Keeps a mount published on another RTSP server, such as MediaMTX, under its own path.
class Publisher {
 public:
  // The references must outlive it.
  Publisher(Endpoint server, std::string path, Mount& mount, Monitor& monitor);

  void request_stop() { retrier_.request_stop(); }

 private:
  void publish(GCancellable* stop);
  void forward(RtspClient& client, const Mount::Description& announced, GCancellable* stop);
  std::string url() const;
  void note(const std::string& problem);

  Endpoint server_;
  std::string path_;
  Mount& mount_;
  Monitor& monitor_;
  std::string logged_;
  Retrier retrier_;
};

}  // namespace speechprivacy::serve
