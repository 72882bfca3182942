#pragma once

#include <string>

#include "serve/handles.h"

namespace speechprivacy::serve {

// A regular expression on bytes, in either case. Threads may share one.
class Pattern {
 public:
  explicit Pattern(const char* text)
      : regex_(g_regex_new(text, GRegexCompileFlags(G_REGEX_CASELESS | G_REGEX_RAW), {}, nullptr)) {
  }

  std::string replace_all(const std::string& text, const char* replacement) const {
    return take_text(g_regex_replace(regex_.get(), text.c_str(), -1, 0, replacement, {}, nullptr));
  }

 private:
  Owned<GRegex, g_regex_unref> regex_;
};

}  // namespace speechprivacy::serve
