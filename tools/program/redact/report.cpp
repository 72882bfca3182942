#include "redact/report.h"

extern "C" {
#include <libavutil/hash.h>
}

#include <array>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <vector>

#include "speechprivacy/detect/model.h"

namespace speechprivacy::redact {
namespace {

using Json = nlohmann::ordered_json;

std::string sha256_of(const std::filesystem::path& path) {
  AVHashContext* context = nullptr;
  media::check(av_hash_alloc(&context, "sha256"), "cannot hash");
  const std::unique_ptr<AVHashContext, media::FreeThrough<av_hash_freep>> hash(context);
  av_hash_init(context);
  std::ifstream file(path, std::ios::binary);
  for (std::vector<char> block(1 << 16); file.read(block.data(), std::ssize(block)).gcount() > 0;) {
    av_hash_update(context, reinterpret_cast<std::uint8_t*>(block.data()), file.gcount());
  }
  if (!file.eof()) {
    throw std::runtime_error("cannot read " + path.string() + " to hash it");
  }
  std::array<char, 2 * AV_HASH_MAX_SIZE + 1> hex{};
  av_hash_final_hex(context, reinterpret_cast<std::uint8_t*>(hex.data()), hex.size());
  return hex.data();
}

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
       {{"mode", name_of(settings.mode, mode_names())},
        {"gate", name_of(settings.gate, gate_names())},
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
