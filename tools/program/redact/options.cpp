#include "redact/options.h"

extern "C" {
#include <libavutil/parseutils.h>
}

#include <sstream>
#include <stdexcept>

#include "redact/digest.h"
#include "setting_names.h"
#include "speechprivacy/detect/model.h"

namespace speechprivacy::redact {
namespace {

constexpr double kLatestS = 1e7;

std::optional<double> parse_time(std::string text) {
  text.erase(0, text.find_first_not_of(' '));
  text.erase(text.find_last_not_of(' ') + 1);
  std::int64_t microseconds = 0;
  if (av_parse_time(&microseconds, text.c_str(), 1) < 0) {
    return std::nullopt;
  }
  const double seconds = static_cast<double>(microseconds) / 1e6;
  return seconds >= 0 && seconds <= kLatestS ? std::optional(seconds) : std::nullopt;
}

}  // namespace

Interval parse_interval(const std::string& text) {
  const std::size_t dash = text.find('-');
  const auto start_s = parse_time(text.substr(0, dash));
  const auto end_s = dash == std::string::npos ? std::nullopt : parse_time(text.substr(dash + 1));
  if (!start_s || !end_s) {
    throw std::invalid_argument("'" + text +
                                "' is not a span: write START-END, as 12.5-20 or 1:02:03-1:02:10");
  }
  if (*end_s <= *start_s) {
    throw std::invalid_argument("the span '" + text + "' does not end after it starts");
  }
  return {*start_s, *end_s};
}

std::string Treatment::note(const std::filesystem::path& source) const {
  std::ostringstream text;
  text << alteration_note(settings.mode) << " (sensitivity " << settings.sensitivity << ", gate "
       << name_in(settings.gate, gate_names());
  if (settings.mode == Mode::kMask) {
    text << ", murmur at " << settings.level_db << " dB";
  }
  if (!also.empty() || !keep.empty()) {
    text << "; a reviewer silenced " << also.size() << " and spared " << keep.size() << " spans";
  }
  text << "; weights " << std::string(model::weights_id(), 8) << "; source "
       << fingerprint_of(source) << ")";
  return text.str();
}

}  // namespace speechprivacy::redact
