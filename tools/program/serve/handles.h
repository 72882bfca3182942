#pragma once

#include <glib-object.h>

#include <memory>
#include <stdexcept>
#include <string>

// Ownership, errors and time for GLib's libraries.
namespace speechprivacy::serve {

template <auto kFree>
struct FreeWith {
  template <class T>
  void operator()(T* object) const {
    kFree(object);
  }
};

template <class T, auto kFree = g_object_unref>
using Owned = std::unique_ptr<T, FreeWith<kFree>>;

// Takes a string that the caller has to free. Null gives an empty one.
inline std::string take_text(char* text) {
  const Owned<char, g_free> owned(text);
  return text != nullptr ? text : "";
}

// Calls `call(GError**)`, and throws its error as "<problem>: <GLib's reason>".
template <class Call>
auto or_throw(const std::string& problem, Call call) {
  GError* error = nullptr;
  auto result = call(&error);
  if (const Owned<GError, g_error_free> owned{error}) {
    throw std::runtime_error(problem + ": " + error->message);
  }
  return result;
}

// `pattern` is a regular expression on bytes, in either case.
inline std::string replace_all(const std::string& text, const char* pattern,
                               const char* replacement) {
  const Owned<GRegex, g_regex_unref> regex(
      g_regex_new(pattern, GRegexCompileFlags(G_REGEX_CASELESS | G_REGEX_RAW), {}, nullptr));
  return take_text(g_regex_replace(regex.get(), text.c_str(), -1, 0, replacement, {}, nullptr));
}

inline double now_s() { return static_cast<double>(g_get_monotonic_time()) / G_USEC_PER_SEC; }
inline double unix_time_s() { return static_cast<double>(g_get_real_time()) / G_USEC_PER_SEC; }

}  // namespace speechprivacy::serve
