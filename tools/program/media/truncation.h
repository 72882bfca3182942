#pragma once

#include <filesystem>
#include <string_view>

namespace speechprivacy::media {

// Whether the file stops in the middle of its container, for the formats in which libavformat
// takes that for a clean end. `format` is the demuxer's name.
bool ends_abruptly(const std::filesystem::path& path, std::string_view format);

}  // namespace speechprivacy::media
