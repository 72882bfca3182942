#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "media/containers.h"
#include "redact/audio_track.h"
#include "redact/options.h"

namespace speechprivacy::redact {

struct Record {
  std::vector<TrackRecord> audio;
  // What was left out or changed, as sentences for the user.
  std::vector<std::string> notices;
};

// Writes a redacted copy of `from` to `to`, and checks it. `on_progress` gets the number of bytes
// read so far. Throws std::runtime_error with the cause, and then `to` is incomplete.
Record redact_recording(const std::filesystem::path& from, const std::filesystem::path& to,
                        const media::Container& container, const Treatment& treatment,
                        bool for_picture, const std::function<void(std::int64_t)>& on_progress);

}  // namespace speechprivacy::redact
