#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "serve/config/config.h"

namespace speechprivacy::serve {

// What the filter was given over some span.
struct Sound {
  double heard_s = 0;
  double speech_s = 0;
  double energy = 0;

  void add(const Sound& more) {
    heard_s += more.heard_s;
    speech_s += more.speech_s;
    energy += more.energy;
  }

  // Both are NaN if nothing was heard.
  double speech_share() const { return heard_s > 0 ? std::min(1.0, speech_s / heard_s) : NAN; }
  double level_db() const { return heard_s > 0 ? 10 * std::log10(energy / heard_s + 1e-12) : NAN; }
};

// How one stream is doing.
struct Status {
  static constexpr std::int64_t kHistoryS = 120;

  struct Second {
    std::int64_t unix_s;
    Sound sound;
  };

  bool logged_in = false;
  bool connected = false;
  bool publishing = false;
  // Empty where there is none.
  std::string problem;
  std::string audio_problem;
  std::string video_codec;
  std::string audio_codec;
  std::string served_audio_codec;

  std::uint64_t connections = 0;
  std::uint64_t lost_packets = 0;
  std::uint64_t dropped_audio_packets = 0;
  std::array<std::uint64_t, 2> packets{};
  double latency_s = NAN;
  Sound sound;
  std::deque<Second> history;

  std::uint64_t reconnects() const { return std::max<std::uint64_t>(connections, 1) - 1; }

  void add_sound(const Sound& more, std::int64_t unix_s) {
    if (history.empty() || history.back().unix_s != unix_s) {
      std::erase_if(history, [&](const Second& each) {
        return each.unix_s >= unix_s || each.unix_s < unix_s - kHistoryS;
      });
      history.push_back({unix_s, {}});
    }
    history.back().sound.add(more);
    sound.add(more);
  }

  Sound sound_since(std::int64_t unix_s) const {
    Sound sum;
    for (const Second& each : history) {
      sum.add(each.unix_s >= unix_s ? each.sound : Sound{});
    }
    return sum;
  }
};

// A Status that threads share.
class Monitor {
 public:
  template <class Change>
  void update(Change&& change) {
    const std::scoped_lock lock(mutex_);
    change(status_);
  }

  Status read() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

 private:
  mutable std::mutex mutex_;
  Status status_;
};

struct StreamReport {
  const StreamConfig* config;
  Status status;
  std::size_t viewers;
};

}  // namespace speechprivacy::serve
