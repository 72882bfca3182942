#pragma once

#include <string>
#include <vector>

#include "serve/health/status.h"

// The JSON documents of docs/serve.md, each on one line.
namespace speechprivacy::serve {

std::string status_json(const std::vector<StreamReport>& reports);
std::string audit_settings_json(const StreamConfig& stream);
std::string audit_event_json(const StreamConfig& stream, const char* event,
                             const std::vector<std::string>& details);

}  // namespace speechprivacy::serve
