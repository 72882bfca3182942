#include "serve/relay/mount.h"

#include <utility>

#include "serve/handles.h"

namespace speechprivacy::serve {
namespace {

// A viewer that starts further back than this is better off waiting for the next keyframe.
constexpr double kLongestReplayS = 12;
constexpr double kStartMarginS = 0.3;

bool can_go_on(const Formats& before, const Formats& after) {
  const auto codec = [](const Formats& formats) {
    return formats[kVideo] ? formats[kVideo]->label() : "";
  };
  return codec(before) == codec(after) && (!before[kAudio] || before[kAudio] == after[kAudio]);
}

}  // namespace

Mount::Mount() {
  for (Counters& counters : counters_) {
    counters.ssrc = g_random_int();
    counters.next_sequence = g_random_int();
  }
}

Mount::Description Mount::description() const {
  const std::scoped_lock lock(mutex_);
  return description_;
}

std::size_t Mount::viewers() const {
  const std::scoped_lock lock(mutex_);
  return members_.size();
}

TimelinePosition Mount::position() const {
  const std::scoped_lock lock(mutex_);
  return position_;
}

std::size_t Mount::describe(const Formats& formats) {
  const std::scoped_lock lock(mutex_);
  if (can_go_on(std::exchange(description_.formats, formats), formats)) {
    return 0;
  }
  ++description_.generation;
  for (const Member& member : members_) {
    member.outlet->ended = "the stream's codecs have changed";
  }
  return std::exchange(members_, {}).size();
}

std::uint32_t Mount::timestamp_at(Track track, double time_s) const {
  const auto& format = description_.formats[track];
  return format ? std::llround(time_s * format->clock_hz) : 0;
}

double Mount::playing_s() const { return now_s() - position_.lag_s - delay_s_; }

void Mount::deliver(std::vector<Unit>& units, const TimelinePosition& position, double delay_s) {
  const std::scoped_lock lock(mutex_);
  position_ = position;
  delay_s_ = delay_s;
  for (Unit& unit : units) {
    awaits_key_ &= !unit.key;
    // A new connection's audio may overlap the last one's.
    if (unit.track == kAudio ? unit.time_s <= latest_audio_s_ : awaits_key_) {
      continue;
    }
    latest_audio_s_ = unit.track == kAudio ? unit.time_s : latest_audio_s_;
    stamp(unit);
    for (Member& member : members_) {
      send(member, unit);
    }
    keep(std::move(unit));
  }
  for (const Member& member : members_) {
    member.outlet->flush();
  }
}

void Mount::stamp(Unit& unit) {
  Counters& counters = counters_[unit.track];
  const std::uint32_t timestamp = timestamp_at(unit.track, unit.time_s);
  const int payload_type = description_.formats[unit.track].value().payload_type;
  for (Unit::Packet& packet : unit.packets) {
    counters.next_sequence += packet.lost_before;
    stamp_rtp(packet.bytes, payload_type, counters.next_sequence++, timestamp, counters.ssrc);
    ++counters.packets;
    counters.octets += packet.bytes.size() - kRtpHeaderBytes;
  }
}

void Mount::send(Member& member, const Unit& unit) {
  member.awaits_key &= !unit.key;
  if (unit.track == kAudio || !member.awaits_key) {
    for (const Unit::Packet& packet : unit.packets) {
      member.outlet->add(unit.track, false, packet.bytes);
    }
  }
}

void Mount::keep(Unit&& unit) {
  const bool overflows = recent_bytes_ > kMostHeldBytes ||
                         (!recent_.empty() && unit.time_s > recent_[0].time_s + kLongestReplayS);
  if (unit.key || overflows) {
    recent_.clear();
    recent_bytes_ = 0;
  }
  if (unit.key || !recent_.empty()) {
    recent_bytes_ += unit.bytes;
    recent_.push_back(std::move(unit));
  }
}

void Mount::interrupt() {
  const std::scoped_lock lock(mutex_);
  recent_.clear();
  recent_bytes_ = 0;
  awaits_key_ = true;
}

void Mount::report() {
  const std::scoped_lock lock(mutex_);
  for (const Member& member : members_) {
    send_reports(member);
    member.outlet->flush();
  }
}

void Mount::send_reports(const Member& member) {
  const double time_s = playing_s();
  for (const Track track : kBothTracks) {
    if (description_.formats[track]) {
      const Counters& counters = counters_[track];
      const SenderReport report{time_s + member.ntp_offset_s, timestamp_at(track, time_s),
                                counters.packets, counters.octets};
      member.outlet->add(track, true, make_sender_report(report, counters.ssrc));
    }
  }
}

bool Mount::join(Outlet& outlet, std::uint64_t generation,
                 const std::function<void(const Start&)>& announce) {
  const std::scoped_lock lock(mutex_);
  if (generation != description_.generation) {
    return false;
  }
  Start start;
  double start_s = recent_.empty() ? playing_s() - kStartMarginS : recent_[0].time_s;
  for (const Unit& unit : recent_) {
    if (!start.sequences[unit.track]) {
      start.sequences[unit.track] = read_big_endian(unit.packets[0].bytes, 2, 2);
      start_s = std::min(start_s, unit.time_s);
    }
  }
  start.timestamps = {timestamp_at(kVideo, start_s), timestamp_at(kAudio, start_s)};
  announce(start);

  const double ntp_offset_s = unix_time_s() + kNtpAtUnixEpochS - (now_s() - position_.lag_s);
  Member& member = members_.emplace_back(Member{&outlet, true, ntp_offset_s});
  for (const Unit& unit : recent_) {
    send(member, unit);
  }
  send_reports(member);
  outlet.flush();
  return true;
}

void Mount::leave(Outlet& outlet) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(members_, [&](const Member& member) { return member.outlet == &outlet; });
}

}  // namespace speechprivacy::serve
