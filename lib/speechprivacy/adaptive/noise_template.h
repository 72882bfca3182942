#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "speechprivacy/ica/method.h"

namespace speechprivacy {

// The octaves around 63 Hz, 125 Hz and so on to 8 kHz. The first reaches down to 0, and the last
// ends at 8 kHz.
inline constexpr std::size_t kOctaves = 8;
using OctaveLevels = std::array<double, kOctaves>;

struct NoiseTemplate {
  std::string name;
  IcaMethod method = IcaMethod::kFastIca;
  // Only their differences matter.
  OctaveLevels levels_db{};
};

// Rebordão's five kinds of noise with the methods of his table 6.1. The levels are synthetic.
std::vector<NoiseTemplate> built_in_templates();

// What the adaptive method makes of the noise.
struct NoiseVerdict {
  const NoiseTemplate* noise = nullptr;
  // A weaker one at the same time, or null.
  const NoiseTemplate* second_noise = nullptr;
  // As measured, against the loudest octave.
  OctaveLevels levels_db{};
};

}  // namespace speechprivacy
