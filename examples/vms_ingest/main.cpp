// vms-ingest ADDRESS FOLDER [SECONDS]: records an RTSP camera without its conversations, into
// Matroska files of about SECONDS each, until SIGINT or SIGTERM. docs/examples.md has the details.

#include <algorithm>
#include <csignal>
#include <exception>
#include <filesystem>

#include "connection.h"

namespace {

constexpr guint64 kDefaultSplitS = 60;
constexpr guint64 kLongestSplitS = 86400;
constexpr int kLongestWaitS = 30;

std::atomic<bool> stopping = false;

void record_for_ever(const Camera& camera) {
  std::filesystem::create_directories(camera.folder);
  for (int wait_s = 0; !stopping;) {
    const bool had_video = Connection(camera).record(stopping);
    wait_s = had_video ? 0 : std::clamp(2 * wait_s, 1, kLongestWaitS);
    for (int tenth = 0; tenth < 10 * wait_s && !stopping; ++tenth) {
      g_usleep(G_USEC_PER_SEC / 10);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  guint64 split_s = kDefaultSplitS;
  if (argc < 3 || argc > 4 ||
      (argc == 4 &&
       !g_ascii_string_to_unsigned(argv[3], 10, 1, kLongestSplitS, &split_s, nullptr))) {
    g_printerr("usage: vms-ingest rtsp://ADDRESS FOLDER [SECONDS, from 1 to 86400]\n");
    return 2;
  }
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int) { stopping = true; });
  }
  try {
    record_for_ever({argv[1], argv[2], static_cast<guint>(split_s)});
  } catch (const std::exception& error) {
    g_printerr("vms-ingest: %s\n", error.what());
    return 1;
  }
}
