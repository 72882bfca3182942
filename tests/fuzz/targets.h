#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <source_location>
#include <span>
#include <string>

// Each target feeds one parser. It catches only the exception that the parser promises, so that any
// other is a finding, as is any report of a sanitizer.
namespace speechprivacy::fuzz {

using Input = std::span<const std::uint8_t>;
using Targets = std::map<std::string, void (*)(Input)>;

Targets network_targets();
Targets file_targets();

// For text that comes as a C string.
inline std::string text_of(Input input) {
  const std::string text(input.begin(), input.end());
  return text.substr(0, text.find('\0'));
}

inline void require(bool holds, std::source_location place = std::source_location::current()) {
  if (!holds) {
    std::printf("%s:%u: a promise is broken\n", place.file_name(), place.line());
    std::fflush(stdout);
    std::abort();
  }
}

// True if `work` did not throw a `Refusal`.
template <class Refusal, class Work>
bool accepts(Work work) {
  try {
    work();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace speechprivacy::fuzz
