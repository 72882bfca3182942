#pragma once

#include <array>

#include "speechprivacy/detect/features.h"
#include "speechprivacy/detect/model.h"
#include "speechprivacy/spectral/bands.h"
#include "speechprivacy/stream/history.h"

namespace speechprivacy {

// Runs the trained network a frame at a time, on the best instruction set of the machine.
// Both results describe the frame `model::kLookAhead` frames before the one last heard.
class Network {
 public:
  void prefetch() const;

  // Takes the next frame, and returns the probability that someone speaks or is about to.
  float hear(const Bands& power);

  // Writes the background's share of the power in each of the first `kNetworkBands` bands.
  // This is half of the work, and frames that need no scrub can go without it.
  void estimate_background_share(Bands& share) const;

  // Each layer's outputs, for as long as a later layer reads them.
  struct Activations {
    History<model::Features, 3> features;
    History<model::Plane<64, 16>, 10> fine;
    History<model::Plane<32, 16>, 9> middle;
    History<model::Plane<16, 32>, 7> coarse;
    History<std::array<model::Activation, model::kMemory>, 8> memory;
    std::array<float, model::kMemory> cells{};
  };

 private:
  FeatureTracker tracker_;
  Activations activations_;
};

// The instruction set in use, such as "AVX2".
const char* simd_target_name();

}  // namespace speechprivacy
