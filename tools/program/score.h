#pragma once

#include <filesystem>

namespace speechprivacy::score {

struct Options {
  std::filesystem::path output;
  // Either may be empty.
  std::filesystem::path speech;
  std::filesystem::path background;
  bool json = false;
};

// Prints the scores to standard output. Throws std::exception with the cause.
void run(const Options& options);

}  // namespace speechprivacy::score
