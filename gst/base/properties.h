#pragma once

#include "base/element.h"
#include "speechprivacy/mask/level.h"

// The properties that several elements have. `member` is as in `field`.
namespace speechprivacy::gst {

inline constexpr double kDefaultSensitivity = 0.5;

template <class T, class Member>
Property<T> sensitivity_property(const char* meaning, Member member) {
  return field<T>(g_param_spec_double("sensitivity", "Sensitivity", meaning, 0, 1,
                                      kDefaultSensitivity, kLiveProperty),
                  member);
}

inline constexpr const char* kScrubSensitivity =
    "Higher replaces more: fewer traces of speech, fewer events";

template <class T, class Member>
Property<T> level_property(Member member) {
  return field<T>(g_param_spec_double("level-db", "Level", "Level of the murmur, in dBFS",
                                      kMinLevelDb, kMaxLevelDb, kDefaultLevelDb, kLiveProperty),
                  member);
}

template <class T, class Member>
Property<T> seed_property(Member member) {
  return field<T>(g_param_spec_uint64("seed", "Seed",
                                      "For tests only: any value but 0 makes every random choice "
                                      "repeat, so that whoever knows it can undo them",
                                      0, G_MAXUINT64, 0, kStartUpProperty),
                  member);
}

}  // namespace speechprivacy::gst
