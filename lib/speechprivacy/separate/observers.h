#pragma once

#include <cstdint>
#include <functional>

#include "speechprivacy/adaptive/noise_template.h"
#include "speechprivacy/detect/hop_report.h"

namespace speechprivacy {

struct Direction {
  // From broadside, and positive towards the last microphone.
  double degrees = 0;
  // How much later the sound reaches each microphone than the one before.
  double delay_s = 0;
  // How well the cells of speech agree on it, from 0 to 1.
  double confidence = 0;
};

// Each may be empty, and is called as a HopObserver is. Positions count samples in the same way.
struct SeparatorObservers {
  // Only while scrubbing.
  HopObserver hop;
  std::function<void(std::uint64_t position, const Direction&)> direction;
  // Only for the adaptive method. The noise is reported when it changes.
  std::function<void(std::uint64_t position, const NoiseVerdict&)> noise;
  std::function<void(std::uint64_t position)> mixture_change;
};

}  // namespace speechprivacy
