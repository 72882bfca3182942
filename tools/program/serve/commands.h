#pragma once

#include <string>

#include "serve/config/config.h"

namespace speechprivacy::serve {

// Returns on SIGTERM or SIGINT. Throws if it cannot start.
void run_server(const ConfigSource& source);

struct CheckOptions {
  ConfigSource source;
  bool offline = false;
  int seconds = 3;
  // A folder, or empty.
  std::string samples;
};

// Prints a report, and returns whether every camera is fine.
bool run_check(const CheckOptions& options);

}  // namespace speechprivacy::serve
