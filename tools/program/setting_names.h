#pragma once

#include <map>
#include <string>

#include "speechprivacy/privacy_filter.h"

// What command lines, configurations and reports call the settings' values.
namespace speechprivacy {

inline const std::map<std::string, Mode>& mode_names() {
  static const std::map<std::string, Mode> names{{"remove", Mode::kRemove},
                                                 {"mask", Mode::kMask},
                                                 {"mute", Mode::kMute},
                                                 {"anonymise", Mode::kAnonymise}};
  return names;
}

inline const std::map<std::string, GateMode>& gate_names() {
  static const std::map<std::string, GateMode> names{{"auto", GateMode::kAuto},
                                                     {"always", GateMode::kAlways}};
  return names;
}

template <class Value>
std::string name_in(Value value, const std::map<std::string, Value>& names) {
  for (const auto& [name, each] : names) {
    if (each == value) {
      return name;
    }
  }
  return "";
}

}  // namespace speechprivacy
