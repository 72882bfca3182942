#include "serve/ingest.h"

#include <format>
#include <utility>

#include "serve/log.h"
#include "serve/relay/relay.h"
#include "serve/rtsp/camera_link.h"

namespace speechprivacy::serve {
namespace {

// Waking up costs more than forwarding, so packets gather in the socket between turns. The length
// fits no usual frame rate: some packets are then always read just after they came, which is what
// the timeline goes by. UDP's buffers are too small to gather much.
constexpr double kTurnS = 0.037;
constexpr double kUdpTurnS = 0.002;
constexpr double kUnpacedS = 2;
// A camera may send nothing before its next keyframe.
constexpr double kFirstPacketTimeouts = 3;

// Throws with the reason why a track cannot be the microphone.
void check_microphone(const OfferedTrack& track, int number, const Policy& policy) {
  if (!policy.audio || (policy.audio_track != 0 && policy.audio_track != number)) {
    throw std::invalid_argument("the configuration leaves it out");
  }
  const AudioDecoder trial(track.format, policy.g726_order);
}

void check_video(const OfferedTrack& track, const Policy& policy) {
  if (!policy.video) {
    throw std::invalid_argument("the configuration leaves it out");
  }
  if (!is_forwardable(track.format)) {
    throw std::runtime_error("it is not known to hold only pictures");
  }
}

}  // namespace

Ingest::Ingest(StreamConfig config, Mount& mount, Monitor& monitor, const AuditLog& audit)
    : config_(std::move(config)),
      mount_(mount),
      monitor_(monitor),
      audit_(audit),
      retrier_([this](GCancellable* stop) { connect(stop); },
               [this](const std::string& cause) { note_failure(cause); }) {}

void Ingest::connect(GCancellable* stop) {
  CameraLink link(config_.source, config_.policy.transport, stop);
  monitor_.update([](Status& status) { status.logged_in = true; });
  const Selection selection = select_tracks(link);
  if (selection.notes != selection_.notes) {
    std::ranges::for_each(selection.notes, [&](const auto& note) { log(config_.path, note); });
  }
  selection_ = selection;
  if (!selection.formats[kVideo] && !selection.formats[kAudio]) {
    throw std::runtime_error("the camera offers no track that can be served");
  }
  Relay relay(config_, selection.formats, selection.audio_problem, mount_, monitor_);
  const auto take = [&relay](Track track, const auto& what, double arrival_s) {
    relay.take(track, what, arrival_s);
  };
  link.play({take, take});
  pump(link, relay, stop);
}

Ingest::Selection Ingest::select_tracks(CameraLink& link) const {
  Selection selection;
  int microphones = 0;
  for (const OfferedTrack& offered : link.offer().tracks) {
    const Track track = offered.kind == "video" ? kVideo : kAudio;
    const std::string name = std::format("track {} ({} {})", selection.notes.size() + 1,
                                         offered.kind.substr(0, 16), offered.format.label());
    // Tracks that are left out on purpose are std::invalid_argument; faults are not.
    try {
      if (offered.talk_back || offered.kind != name_of(track)) {
        throw std::invalid_argument(offered.talk_back ? "it is talk-back" : "it is metadata");
      }
      microphones += track == kAudio ? 1 : 0;
      if (selection.formats[track]) {
        throw std::invalid_argument(std::string("only one ") + name_of(track) + " track is served");
      }
      track == kVideo ? check_video(offered, config_.policy)
                      : check_microphone(offered, microphones, config_.policy);
      link.set_up(track, offered);
      selection.formats[track] = offered.format;
      selection.notes.push_back(name + (track == kVideo ? " is forwarded" : " is processed"));
    } catch (const std::invalid_argument& reason) {
      selection.notes.push_back(name + " is dropped: " + reason.what());
    } catch (const std::runtime_error& fault) {
      if (track == kVideo && is_forwardable(offered.format)) {
        throw;
      }
      selection.notes.push_back(name + " is dropped: " + fault.what());
      selection.audio_problem = track == kAudio ? selection.notes.back() : selection.audio_problem;
    }
  }
  if (selection.formats[kAudio]) {
    selection.audio_problem.clear();
  } else if (config_.policy.audio && config_.policy.audio_track > microphones) {
    selection.audio_problem =
        "there is no audio track " + std::to_string(config_.policy.audio_track);
    selection.notes.push_back(selection.audio_problem);
  }
  return selection;
}

void Ingest::pump(CameraLink& link, Relay& relay, GCancellable* stop) {
  const double started_s = now_s();
  while (!g_cancellable_is_cancelled(stop)) {
    const bool more = link.receive(kTurnS);
    const double turn_s = now_s();
    relay.advance(turn_s);
    if (!connected_ && (relay.latest_s(kVideo) || relay.latest_s(kAudio))) {
      note_connected();
    }
    watch(relay, started_s);
    if (!more && turn_s > started_s + kUnpacedS) {
      const double rest_s = turn_s + (link.uses_udp() ? kUdpTurnS : kTurnS) - now_s();
      g_usleep(static_cast<gulong>(std::max(0.0, rest_s) * G_USEC_PER_SEC));
    }
  }
}

// Audio that stops beside flowing video is only covered: a reconnection would cost pictures.
void Ingest::watch(const Relay& relay, double started_s) const {
  const Track vital = selection_.formats[kVideo] ? kVideo : kAudio;
  const auto latest_s = relay.latest_s(vital);
  const double allowed_s = config_.policy.timeout_s * (latest_s ? 1 : kFirstPacketTimeouts);
  if (now_s() > latest_s.value_or(started_s) + allowed_s) {
    const std::string cause = vital == kAudio ? relay.audio_fault() : "";
    throw std::runtime_error(std::format("no usable {} for {} s{}", name_of(vital),
                                         std::lround(allowed_s),
                                         cause.empty() ? "" : ": " + cause));
  }
}

void Ingest::note_connected() {
  connected_ = true;
  cause_.clear();
  monitor_.update([](Status& status) {
    status.connected = true;
    status.problem.clear();
    ++status.connections;
  });
  log(config_.path, "connected to " + config_.source.host);
  audit_.connected(config_, selection_.notes);
}

void Ingest::note_failure(const std::string& cause) {
  connected_ = false;
  monitor_.update([&](Status& status) {
    status.connected = false;
    status.problem = cause;
    status.latency_s = NAN;
  });
  if (cause_.empty()) {
    audit_.outage(config_, cause);
  }
  if (std::exchange(cause_, cause) != cause) {
    log(config_.path, "not connected: " + cause);
  }
}

}  // namespace speechprivacy::serve
