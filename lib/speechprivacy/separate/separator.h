#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "speechprivacy/adaptive/noise_template.h"
#include "speechprivacy/ica/method.h"
#include "speechprivacy/separate/observers.h"
#include "speechprivacy/stream/hop_processor.h"

namespace speechprivacy {

enum class SeparatorMethod { kAuto, kMask, kIva, kFastIca, kJade, kKernel, kAdaptive };

inline constexpr int kMinBlockMs = 50;
inline constexpr int kMaxBlockMs = 30'000;
inline constexpr double kMaxMicSpacingM = 1;

struct SeparatorSettings {
  SeparatorMethod method = SeparatorMethod::kAuto;
  // Without it the separation is bare and ungated, and words stay audible in the background.
  bool scrub = true;
  // For the ICA methods. The adaptive one ends a block early where the mixing changes.
  int block_ms = 400;
  Contrast contrast = Contrast::kLogCosh;
  std::vector<NoiseTemplate> templates = built_in_templates();
  // Between neighbouring microphones, or 0 to report no direction.
  double mic_spacing_m = 0;
};

// Its output is the background, and its `speech` the talkers as the first channel has them.
class Separator : public HopProcessor {
 public:
  // Of the scrub, from 0 to 1.
  virtual void set_sensitivity(double /*sensitivity*/) {}

 protected:
  using HopProcessor::HopProcessor;
};

// Throws std::invalid_argument for a setting out of range, or one that needs more channels.
// `seed` is as in PrivacyFilter.
std::unique_ptr<Separator> make_separator(const AudioFormat& format,
                                          const SeparatorSettings& settings, std::uint64_t seed = 0,
                                          const SeparatorObservers& observers = {});

}  // namespace speechprivacy
