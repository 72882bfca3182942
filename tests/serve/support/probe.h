#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "support/signals.h"

namespace speechprivacy::test {

// A viewer that takes every track and notes what comes. It never connects again.
class Probe {
 public:
  struct Options {
    bool udp = false;
    // Otherwise it only counts.
    bool keeps_media = true;
    std::string ca_file{};
  };

  struct Seen {
    // Of each track, as "H264/90000", or empty.
    std::string video{};
    std::string audio{};
    // Why the connection is over, or empty.
    std::string end{};
    std::size_t pictures = 0;
    double audio_s = 0;
    int lost_packets = 0;
    // Audio packets that do not start where the last one ended, and timestamps that go back.
    int audio_gaps = 0;
    int steps_back = 0;
    double latest_picture_s = 0;
    double latest_audio_s = 0;
  };

  Probe(const std::string& url, const Options& options);
  explicit Probe(const std::string& url) : Probe(url, Options()) {}

  Seen seen() const;
  // In mono at `kRate`, without the gaps.
  Signal sound() const;
  std::vector<std::string> video_payloads() const;
  bool has_got(std::string_view bytes) const;

  // Waits for that much more of each track that it has. False if the connection ends first.
  bool await_more(double seconds) const;

  std::atomic<bool> stalled = false;

 private:
  void watch(const std::string& url, const Options& options, const std::stop_token& stop);

  mutable std::mutex mutex_;
  Seen seen_;
  Signal sound_;
  std::array<std::vector<std::string>, 2> payloads_;
  std::jthread thread_;
};

}  // namespace speechprivacy::test
