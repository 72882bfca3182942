#pragma once

#include <cmath>
#include <sstream>
#include <string>
#include <vector>

#include "serve/health/status.h"

namespace speechprivacy::serve {

// Prometheus's text format. Names of streams hold nothing that a label would have to escape.
inline std::string metrics_text(const std::vector<StreamReport>& reports, std::int64_t unix_s) {
  constexpr int kShareSpanS = 60;
  constexpr int kLevelSpanS = 5;
  std::ostringstream text;
  text.precision(15);
  const auto add = [&](const std::string& name, const char* help, auto value_of) {
    text << "# HELP speechprivacy_" << name << " " << help << "\n# TYPE speechprivacy_" << name
         << (name.ends_with("_total") ? " counter\n" : " gauge\n");
    for (const StreamReport& report : reports) {
      if (const auto value = static_cast<double>(value_of(report)); !std::isnan(value)) {
        const bool is_main = report.config->path == report.config->camera;
        text << "speechprivacy_" << name << "{camera=\"" << report.config->camera << "\",stream=\""
             << (is_main ? "main" : "sub") << "\"} " << value << "\n";
      }
    }
  };
  using Report = const StreamReport&;
  add("connected", "Whether media comes from the camera.",
      [](Report each) { return each.status.connected; });
  add("audio_fault", "Whether announced audio is missing or cannot be used.",
      [](Report each) { return !each.status.audio_problem.empty(); });
  add("publishing", "Whether the stream is published on another server.",
      [](Report each) { return each.status.publishing; });
  add("viewers", "Viewers that are playing.", [](Report each) { return each.viewers; });
  add("reconnects_total", "Connections to the camera after the first.",
      [](Report each) { return each.status.reconnects(); });
  add("speech_ratio", "Share of speech in the last minute's audio.",
      [&](Report each) { return each.status.sound_since(unix_s - kShareSpanS).speech_share(); });
  add("input_level_dbfs", "RMS level of the last five seconds, before the filter.",
      [&](Report each) { return each.status.sound_since(unix_s - kLevelSpanS).level_db(); });
  add("latency_seconds", "From the camera's packets arriving to their leaving.",
      [](Report each) { return each.status.latency_s; });
  add("audio_seconds_total", "Audio filtered.",
      [](Report each) { return each.status.sound.heard_s; });
  add("speech_seconds_total", "Speech found.",
      [](Report each) { return each.status.sound.speech_s; });
  add("video_packets_total", "Video packets from the camera.",
      [](Report each) { return each.status.packets[0]; });
  add("lost_packets_total", "Packets from the camera that never came.",
      [](Report each) { return each.status.lost_packets; });
  add("dropped_audio_packets_total", "Audio packets that could not be used.",
      [](Report each) { return each.status.dropped_audio_packets; });
  return text.str();
}

}  // namespace speechprivacy::serve
