#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "redact/options.h"

namespace speechprivacy::redact {

struct Job {
  std::filesystem::path input;
  std::filesystem::path output;
  // Empty if not wanted.
  std::filesystem::path report;
  std::filesystem::path picture;
  std::int64_t input_bytes = 0;

  std::vector<std::filesystem::path> products() const;
};

struct Plan {
  // Outputs go into a folder, and those that are finished are skipped.
  bool is_batch = false;
  std::vector<Job> jobs;
  // Files in the input folders whose extension is not that of a recording.
  std::vector<std::filesystem::path> ignored;
};

// Throws std::invalid_argument if the options contradict each other, or if anything would be
// written twice or over an input.
Plan make_plan(const Options& options);

}  // namespace speechprivacy::redact
