#pragma once

#include <filesystem>
#include <string>

namespace speechprivacy::redact {

// Both throw std::runtime_error for a file that cannot be read.
std::string sha256_of(const std::filesystem::path& path);

// Tells recordings apart without reading them whole: it covers the size and both ends.
std::string fingerprint_of(const std::filesystem::path& path);

}  // namespace speechprivacy::redact
