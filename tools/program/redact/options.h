#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "speechprivacy/privacy_filter.h"

namespace speechprivacy::redact {

// In seconds from the start of the recording, as a player shows them.
struct Interval {
  double start_s = 0;
  double end_s = 0;
};

// Reads "START-END", each as seconds, M:SS or H:MM:SS. Throws std::invalid_argument with the fix.
Interval parse_interval(const std::string& text);

// What is done to each recording.
struct Treatment {
  PrivacySettings settings;
  std::uint64_t seed = 0;
  std::vector<Interval> also;
  std::vector<Interval> keep;

  // For the output's metadata. It names the source and the treatment, so that a rerun can
  // tell what is finished.
  std::string note(const std::filesystem::path& source) const;
};

struct Options {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  // An empty path stands for "beside the output".
  std::optional<std::filesystem::path> report;
  std::optional<std::filesystem::path> picture;
  Treatment treatment;
  bool force = false;
  unsigned jobs = 1;
};

}  // namespace speechprivacy::redact
