#pragma once

#include <filesystem>

#include "redact/options.h"
#include "redact/recording.h"

namespace speechprivacy::redact {

// Writes a PNG with each audio track's spectrogram before and after, and bars over the speech and
// the reviewer's spans. Throws std::runtime_error.
void write_picture(const std::filesystem::path& path, const Treatment& treatment,
                   const Record& record);

}  // namespace speechprivacy::redact
