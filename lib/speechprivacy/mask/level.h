#pragma once

namespace speechprivacy {

// The murmur's RMS level, against full scale.
inline constexpr double kMinLevelDb = -100;
inline constexpr double kDefaultLevelDb = -45;
inline constexpr double kMaxLevelDb = 0;

}  // namespace speechprivacy
