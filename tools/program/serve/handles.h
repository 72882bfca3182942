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

inline double now_s() { return static_cast<double>(g_get_monotonic_time()) / G_USEC_PER_SEC; }
inline double unix_time_s() { return static_cast<double>(g_get_real_time()) / G_USEC_PER_SEC; }

}  // namespace speechprivacy::serve
