#include "redact/report.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <vector>

#include "redact/digest.h"
#include "setting_names.h"
#include "speechprivacy/detect/model.h"

namespace speechprivacy::redact {
namespace {

using Json = nlohmann::ordered_json;

double to_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

Json json_of(const std::vector<Interval>& intervals) {
  Json list = Json::array();
  for (const Interval& interval : intervals) {
    list.push_back(
        {{"start", to_milliseconds(interval.start_s)}, {"end", to_milliseconds(interval.end_s)}});
  }
  return list;
}

}  // namespace

std::string make_report(const std::filesystem::path& input, const std::filesystem::path& output,
                        const std::filesystem::path& written, const Treatment& treatment,
                        const Record& record) {
  Json tracks = Json::array();
  for (const TrackRecord& track : record.audio) {
    tracks.push_back({{"index", track.index},
                      {"input_codec", track.input_codec},
                      {"output_codec", track.output_codec},
                      {"channels", track.format.channels},
                      {"end", to_milliseconds(track.end_s)},
                      {"speech", json_of(track.speech)}});
  }
  const PrivacySettings& settings = treatment.settings;
  const Json report{
      {"report_format", 1},
      {"version", VERSION},
      {"weights", model::weights_id()},
      {"input", {{"path", input.string()}, {"sha256", sha256_of(input)}}},
      {"output", {{"path", output.string()}, {"sha256", sha256_of(written)}}},
      {"settings",
       {{"mode", name_in(settings.mode, mode_names())},
        {"gate", name_in(settings.gate, gate_names())},
        {"sensitivity", settings.sensitivity},
        {"level_db", settings.level_db},
        {"also", json_of(treatment.also)},
        {"keep", json_of(treatment.keep)}}},
      {"audio_tracks", tracks},
      {"notices", record.notices},
  };
  // A file name need not be UTF-8, but JSON must.
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace speechprivacy::redact
