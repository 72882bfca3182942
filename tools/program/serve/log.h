#pragma once

#include <string>

#include "console.h"

namespace speechprivacy::serve {

// `subject` is a stream's name, or a part of the server.
inline void log(const std::string& subject, const std::string& text) {
  Console().say(subject + ": " + text);
}

}  // namespace speechprivacy::serve
