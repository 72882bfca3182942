#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "serve/rtsp/rtp.h"

namespace speechprivacy::serve {

// Puts one track's packets in order, drops repeats and counts losses. A packet that is in order
// is neither copied nor delayed.
class Sequencer {
 public:
  // How long a missing packet is waited for. Over TCP, none can come late.
  explicit Sequencer(double patience_s = 0) : patience_s_(patience_s) {}

  template <class Sink>
  void add(RtpPacket packet, double arrival_s, Sink&& sink) {
    const int ahead = static_cast<std::int16_t>(packet.sequence - next_);
    const bool restarted = !started_ || ahead < -kMostLate || ahead > kMostEarly;
    if (restarted || patience_s_ == 0) {
      release(std::nullopt, sink);
      packet.lost = restarted || ahead < 0 ? 0 : ahead;
      started_ = true;
      next_ = packet.sequence + 1;
      sink(packet, arrival_s);
    } else if (ahead == 0) {
      ++next_;
      sink(packet, arrival_s);
    } else if (ahead > 0) {
      early_.try_emplace(next_ + ahead, packet, Bytes(packet.payload.begin(), packet.payload.end()),
                         arrival_s);
    }
    release(arrival_s, sink);
  }

  // Passes on what need wait no longer at `now_s`; without a time, everything.
  template <class Sink>
  void release(std::optional<double> now_s, Sink&& sink) {
    for (auto first = early_.begin(); first != early_.end(); first = early_.erase(first)) {
      Early& early = first->second;
      if (first->first != next_ && now_s && *now_s < early.arrival_s + patience_s_) {
        return;
      }
      early.packet.payload = early.payload;
      early.packet.lost = static_cast<int>(first->first - next_);
      next_ = first->first + 1;
      sink(early.packet, early.arrival_s);
    }
  }

 private:
  // Beyond these, the sender has started to count anew (RFC 3550, A.1).
  static constexpr int kMostLate = 100;
  static constexpr int kMostEarly = 3000;

  struct Early {
    Early(const RtpPacket& packet, Bytes payload, double arrival_s)
        : packet(packet), payload(std::move(payload)), arrival_s(arrival_s) {}

    RtpPacket packet;
    Bytes payload;
    double arrival_s;
  };

  double patience_s_;
  bool started_ = false;
  // Not wrapped.
  std::int64_t next_ = 0;
  std::map<std::int64_t, Early> early_;
};

}  // namespace speechprivacy::serve
