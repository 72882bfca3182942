#include "serve/relay/relay.h"

#include <utility>

#include "serve/handles.h"
#include "serve/log.h"

namespace speechprivacy::serve {
namespace {

constexpr int kVideoPayloadType = 96;
constexpr int kJpegPayloadType = 26;
constexpr int kAnyClockHz = 90000;
constexpr double kDelayMarginS = 0.02;
constexpr double kLongestWithoutSoundS = 1.5;
// Silence stays this far behind the pictures, so that returning sound still finds its place free.
constexpr double kSilenceLagS = 0.2;
// Without pictures to match, only a gross error is worth a break in the sound.
constexpr double kToleranceS = 0.15;
constexpr double kToleranceWithoutVideoS = 3;

int clock_of(const std::optional<TrackFormat>& format) {
  return format ? format->clock_hz : kAnyClockHz;
}

std::string label_of(const std::optional<TrackFormat>& format) {
  return format ? format->label() : "";
}

}  // namespace

Relay::Relay(const StreamConfig& config, const Formats& input, const std::string& audio_problem,
             Mount& mount, Monitor& monitor)
    : config_(config),
      input_(input),
      mount_(mount),
      monitor_(monitor),
      timeline_(mount.position(), clock_of(input[kVideo]), clock_of(input[kAudio])) {
  const Formats output = plan_output();
  if (const auto& format = input[kVideo]) {
    const auto before = mount.description().formats[kVideo];
    video_.emplace(*format, before && before->parameters != format->parameters,
                   [this](Unit&& unit) {
                     cover_missing_audio(unit.time_s);
                     hold(std::move(unit), latest_s_[kVideo].value_or(0) + delay_s_);
                   });
  }
  if (const auto& format = input[kAudio]) {
    microphone_.emplace(*format, config.policy.g726_order, timeline_);
  }
  if (const auto& format = output[kAudio]) {
    const AudioPath& path = audio_.emplace(*format, config.policy.privacy, [this](Unit&& unit) {
      const double own_time_s = std::min(unit.time_s + timeline_.position().lag_s, now_s());
      hold(std::move(unit), own_time_s + delay_s_);
    });
    delay_s_ = path.delay_s() + (microphone_ ? microphone_->packet_s() : 0) + kDelayMarginS;
  }
  if (mount.describe(output) > 0) {
    log(config.path, "the codecs have changed, so its viewers have to connect again");
  }
  monitor.update([&](Status& status) {
    status.video_codec = input[kVideo] ? input[kVideo]->encoding : "";
    status.audio_codec = label_of(input[kAudio]);
    status.served_audio_codec = label_of(output[kAudio]);
    status.audio_problem = audio_problem;
  });
}

Relay::~Relay() {
  try {
    if (audio_) {
      audio_->finish();
    }
    release(INFINITY);
  } catch (const std::exception& error) {
    log(config_.path, error.what());
  }
  mount_.interrupt();
}

Formats Relay::plan_output() const {
  Formats output{input_[kVideo], std::nullopt};
  if (auto& video = output[kVideo]) {
    video->payload_type = video->encoding == "JPEG" ? kJpegPayloadType : kVideoPayloadType;
  }
  const AudioCodec wish = config_.policy.audio_codec;
  if (const auto& audio = input_[kAudio]) {
    output[kAudio] = choose_output(*audio, wish);
  }
  // Viewers cannot be told of another format, so they keep theirs, whatever the camera now sends.
  const Formats served = mount_.description().formats;
  const auto& kept = served[kAudio];
  if (kept && config_.policy.audio && mount_.viewers() > 0 &&
      label_of(served[kVideo]) == label_of(output[kVideo]) &&
      (wish == AudioCodec::kAuto || choose_output(*kept, wish) == *kept)) {
    output[kAudio] = kept;
  }
  return output;
}

void Relay::take(Track track, const RtpPacket& packet, double arrival_s) {
  ++packets_[track];
  lost_packets_ += packet.lost;
  track == kVideo ? take_video(packet, arrival_s) : take_audio(packet, arrival_s);
}

void Relay::take(Track track, const SenderReport& report, double arrival_s) {
  timeline_.take(track, report, arrival_s);
}

void Relay::take_video(const RtpPacket& packet, double arrival_s) {
  const auto& format = input_[kVideo];
  if (!video_ || !format || packet.payload_type != format->payload_type) {
    return warn_once("packets of another payload type on the video track are dropped");
  }
  latest_s_[kVideo] = arrival_s;
  video_->add(packet, timeline_.place_video(packet.timestamp, arrival_s));
}

void Relay::take_audio(const RtpPacket& packet, double arrival_s) {
  try {
    if (!microphone_ || !microphone_->add(packet, arrival_s)) {
      return;
    }
  } catch (const std::exception& error) {
    ++dropped_audio_packets_;
    note_audio_fault(label_of(input_[kAudio]) + " is dropped: " + error.what());
    return warn_once("audio " + audio_fault_);
  }
  latest_s_[kAudio] = arrival_s;
  soundless_since_s_.reset();
  audio_fault_.clear();
  if (std::exchange(covering_, false)) {
    set_audio_problem("");
    log(config_.path, "audio is back");
  }
}

// Recorders stall on a track that never comes, and would lose the video with it.
void Relay::cover_missing_audio(double picture_s) {
  soundless_since_s_ = soundless_since_s_.value_or(picture_s);
  if (!audio_ || picture_s < *soundless_since_s_ + kLongestWithoutSoundS) {
    return;
  }
  if (!std::exchange(covering_, true) && microphone_) {
    microphone_->restart();
    set_audio_problem(audio_fault_.empty() ? "the camera sends no audio" : audio_fault_);
    log(config_.path, "no usable audio comes; video goes on, with silence");
  }
  audio_->fill_until(picture_s - kSilenceLagS);
}

void Relay::advance(double now_s) {
  if (microphone_ && audio_) {
    microphone_->feed(*audio_, now_s, latest_s_[kVideo] ? kToleranceS : kToleranceWithoutVideoS);
  }
  release(now_s);
}

void Relay::hold(Unit&& unit, double due_s) {
  held_bytes_ += unit.bytes;
  std::deque<Held>& queue = held_[unit.track];
  queue.push_back({due_s, std::move(unit)});
}

void Relay::release(double now_s) {
  const auto due_of = [this](Track track) {
    return held_[track].empty() ? INFINITY : held_[track].front().due_s;
  };
  std::vector<Unit> units;
  while (!held_[kVideo].empty() || !held_[kAudio].empty()) {
    const Track next = due_of(kVideo) <= due_of(kAudio) ? kVideo : kAudio;
    if (due_of(next) > now_s && held_bytes_ <= kMostHeldBytes) {
      break;
    }
    held_bytes_ -= units.emplace_back(std::move(held_[next].front().unit)).bytes;
    held_[next].pop_front();
  }
  if (units.empty()) {
    return;
  }
  const double latency_s = serve::now_s() - timeline_.position().lag_s - units.back().time_s;
  mount_.deliver(units, timeline_.position(), delay_s_);
  monitor_.update([&](Status& status) {
    for (const Track track : kBothTracks) {
      status.packets[track] += std::exchange(packets_[track], 0);
    }
    status.lost_packets += std::exchange(lost_packets_, 0);
    status.dropped_audio_packets += std::exchange(dropped_audio_packets_, 0);
    status.latency_s = latency_s;
    if (audio_) {
      status.add_sound(audio_->take_sound(), static_cast<std::int64_t>(unix_time_s()));
    }
  });
}

void Relay::warn_once(const std::string& text) {
  constexpr std::size_t kMostWarnings = 16;
  if (warnings_.size() < kMostWarnings && warnings_.insert(text).second) {
    log(config_.path, text);
  }
}

// Single bad packets are no fault of the stream's health.
void Relay::note_audio_fault(const std::string& fault) {
  if (std::exchange(audio_fault_, fault) != fault && covering_) {
    set_audio_problem(fault);
  }
}

void Relay::set_audio_problem(const std::string& problem) {
  monitor_.update([&](Status& status) { status.audio_problem = problem; });
}

}  // namespace speechprivacy::serve
