#include <cstdio>
#include <filesystem>
#include <format>

#include "serve/commands.h"
#include "serve/handles.h"
#include "serve/process.h"
#include "serve/sample.h"
#include "serve/site.h"

namespace speechprivacy::serve {
namespace {

constexpr gulong kTurnUs = 20'000;
// G.711's smallest step is at -72 dB.
constexpr double kDeadMicrophoneDb = -80;

struct Probe {
  std::optional<double> connected_s;
  std::optional<Sample> sample;
  std::optional<Status> result;
};

// Watches each stream until it has played for `seconds`, or has failed once.
void observe(const Site& site, const CheckOptions& options, std::vector<Probe>& probes) {
  for (std::size_t open = probes.size(); open > 0; g_usleep(kTurnUs)) {
    const std::vector<StreamReport> reports = site.reports();
    for (std::size_t index = 0; index < probes.size(); ++index) {
      Probe& probe = probes[index];
      const Status& status = reports[index].status;
      if (status.connected && !probe.connected_s) {
        probe.connected_s = now_s();
        if (!options.samples.empty() && !status.served_audio_codec.empty()) {
          probe.sample.emplace(site.mount_at(reports[index].config->path));
        }
      }
      const bool played = probe.connected_s && now_s() > *probe.connected_s + options.seconds;
      if (!probe.result && (played || !status.problem.empty())) {
        probe.result = status;
        if (probe.sample) {
          probe.sample->stop();
        }
        --open;
      }
    }
  }
}

void print(const char* what, const std::string& text) {
  std::printf("  %-8s%s\n", what, text.c_str());
}

bool report(const StreamConfig& stream, const Status& status) {
  std::printf("%s (%s)\n", stream.path.c_str(), stream.source.host.c_str());
  if (status.logged_in) {
    print("login", stream.source.login.user.empty() ? "none needed" : "accepted");
  }
  std::string fault = status.problem.empty() ? status.audio_problem : status.problem;
  if (status.connections > 0) {
    print("video", status.video_codec.empty() ? "none" : status.video_codec);
    print("audio", status.audio_codec.empty()
                       ? "none"
                       : status.audio_codec + ", served as " + status.served_audio_codec);
  }
  if (const Sound& sound = status.sound; sound.heard_s > 0) {
    print("level",
          std::format("{} dBFS, speech {} % of the time{}", std::lround(sound.level_db()),
                      std::lround(100 * sound.speech_share()),
                      sound.level_db() < kDeadMicrophoneDb ? "; is the microphone off?" : ""));
  } else if (fault.empty() && !status.audio_codec.empty()) {
    fault = "no usable audio came";
  }
  if (!fault.empty()) {
    print("FAULT", fault.substr(0, fault.find("; next try")));
  }
  return fault.empty();
}

}  // namespace

bool run_check(const CheckOptions& options) {
  prepare_process();
  Config config = load_config(options.source);
  std::printf("The configuration is valid; streams: %zu\n", config.streams.size());
  if (options.offline) {
    return true;
  }
  std::fflush(stdout);
  if (!options.samples.empty()) {
    std::filesystem::create_directories(options.samples);
  }
  // A running server is not to be disturbed.
  config.publish.reset();
  config.server.audit_log.clear();
  std::vector<Probe> probes(config.streams.size());
  {
    Site site;
    site.apply(config);
    observe(site, options, probes);
  }
  bool fine = true;
  for (std::size_t index = 0; index < probes.size(); ++index) {
    const StreamConfig& stream = config.streams[index];
    fine &= report(stream, probes[index].result.value_or(Status()));
    if (const auto& sample = probes[index].sample) {
      // No camera's name holds '+'.
      const std::string name = stream.camera + (stream.path == stream.camera ? "" : "+sub");
      const std::filesystem::path path = std::filesystem::path(options.samples) / (name + ".wav");
      sample->save(path);
      print("sample", path);
    }
  }
  return fine;
}

}  // namespace speechprivacy::serve
