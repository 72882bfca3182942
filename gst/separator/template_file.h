#pragma once

#include <string>
#include <vector>

#include "speechprivacy/adaptive/noise_template.h"

namespace speechprivacy::gst {

// The built-in noise templates and those of a key file, which replace any of the same name.
// Throws std::invalid_argument with the file's name and the cause.
std::vector<NoiseTemplate> templates_with_file(const std::string& path);

// As the file and the messages spell it.
const char* name_of(IcaMethod method);

}  // namespace speechprivacy::gst
