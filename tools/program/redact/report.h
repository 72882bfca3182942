#pragma once

#include <filesystem>
#include <string>

#include "redact/options.h"
#include "redact/recording.h"

namespace speechprivacy::redact {

// The JSON of docs/redact.md. `written` is where the file that becomes `output` is for now.
std::string make_report(const std::filesystem::path& input, const std::filesystem::path& output,
                        const std::filesystem::path& written, const Treatment& treatment,
                        const Record& record);

}  // namespace speechprivacy::redact
