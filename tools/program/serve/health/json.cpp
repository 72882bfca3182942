#include "serve/health/json.h"

#include <nlohmann/json.hpp>

#include "serve/handles.h"
#include "setting_names.h"
#include "speechprivacy/detect/model.h"

namespace speechprivacy::serve {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// NaN becomes null.
double rounded(double value) { return std::round(100 * value) / 100; }

std::string mode_of(const StreamConfig& stream) {
  return name_in(stream.policy.privacy.mode, mode_names());
}

Json audit_event(const StreamConfig& stream, const char* event) {
  const Owned<GDateTime, g_date_time_unref> now(g_date_time_new_now_utc());
  return {{"time", take_text(g_date_time_format_iso8601(now.get()))},
          {"stream", stream.path},
          {"event", event}};
}

}  // namespace

std::string status_json(const std::vector<StreamReport>& reports) {
  const auto now = static_cast<std::int64_t>(unix_time_s());
  Json streams = Json::array();
  for (const auto& [config, status, viewers] : reports) {
    Json history = Json::array();
    for (const auto& [unix_s, sound] : status.history) {
      if (sound.heard_s > 0 && unix_s > now - Status::kHistoryS) {
        history.push_back({unix_s, rounded(sound.level_db()), rounded(sound.speech_share())});
      }
    }
    streams.push_back({{"name", config->path},
                       {"connected", status.connected},
                       {"problem", status.problem},
                       {"audio_problem", status.audio_problem},
                       {"mode", mode_of(*config)},
                       {"video", status.video_codec},
                       {"audio", status.audio_codec},
                       {"served_audio", status.served_audio_codec},
                       {"viewers", viewers},
                       {"reconnects", status.reconnects()},
                       {"history", history}});
  }
  return dump({{"time", now}, {"history_seconds", Status::kHistoryS}, {"streams", streams}});
}

std::string audit_settings_json(const StreamConfig& stream) {
  const Policy& policy = stream.policy;
  Json json = audit_event(stream, "settings");
  json["version"] = VERSION;
  json["weights"] = model::weights_id();
  json["host"] = stream.source.host;
  json["video"] = policy.video;
  json["audio"] = policy.audio;
  json["mode"] = mode_of(stream);
  json["gate"] = name_in(policy.privacy.gate, gate_names());
  json["sensitivity"] = policy.privacy.sensitivity;
  json["level_db"] = policy.privacy.level_db;
  json["audio_codec"] = name_in(policy.audio_codec, audio_codec_names());
  return dump(json);
}

std::string audit_event_json(const StreamConfig& stream, const char* event,
                             const std::vector<std::string>& details) {
  Json json = audit_event(stream, event);
  json["details"] = details;
  return dump(json);
}

}  // namespace speechprivacy::serve
