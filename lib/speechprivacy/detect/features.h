#pragma once

#include <array>

#include "speechprivacy/detect/model.h"
#include "speechprivacy/spectral/bands.h"

namespace speechprivacy {

// A frame whose mean band power is at most this is digital silence.
inline constexpr float kSilentPower = 1e-18F;

// The network's input: log power against three running references, none of which depends on gain.
// A test holds this to tools/training/features.py.
class FeatureTracker {
 public:
  void process(const Bands& power, model::Features& features);

  struct References {
    alignas(64) std::array<float, kNetworkBands> mean{};
    alignas(64) std::array<float, kNetworkBands> floor{};
    float frames_heard = 0;
  };

 private:
  References references_;
};

}  // namespace speechprivacy
