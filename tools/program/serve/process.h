#pragma once

extern "C" {
#include <libavutil/log.h>
}

#include <gst/gst.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <stdexcept>

namespace speechprivacy::serve {

// Call it before any camera is reached, and before there are threads.
inline void prepare_process() {
  // Memory holds the original sound. The limit alone does not stop a dump into a pipe.
  const rlimit no_core{0, 0};
  if (setrlimit(RLIMIT_CORE, &no_core) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0) {
    throw std::runtime_error("cannot forbid core dumps");
  }
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  std::signal(SIGPIPE, SIG_IGN);
  // Cameras are never reached through a desktop's proxy, and no GStreamer plugin is needed.
  g_setenv("GIO_USE_PROXY_RESOLVER", "dummy", TRUE);
  g_setenv("GIO_USE_VFS", "local", TRUE);
  g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init(nullptr, nullptr);
  av_log_set_level(AV_LOG_QUIET);
}

}  // namespace speechprivacy::serve
