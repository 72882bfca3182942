#pragma once

#include <array>
#include <cstddef>

#include "speechprivacy/detect/detector.h"
#include "speechprivacy/detect/gate.h"
#include "speechprivacy/stream/input_history.h"

namespace speechprivacy {

// Rebordão's detector (2008, section 5.2) compares the variance of each 42 ms frame with the mean
// of the 60 quietest frames of the recording. A stream has no end to wait for, so here they are the
// quietest of the last ten seconds, or the quietest quarter until that much has been heard.
class VarianceDetector final : public Detector {
 public:
  VarianceDetector(const AudioFormat& format, HopObserver observer);

  void set_sensitivity(float sensitivity) override { gate_.set_sensitivity(sensitivity); }

 private:
  static constexpr std::size_t kQuietFrames = 60;
  static constexpr std::size_t kRememberedFrames = 4 * kQuietFrames;

  HopReport judge(const InputHop& input) override;
  double newest_variance() const;
  double reference_after(double variance);

  InputHistory input_;
  Gate gate_;
  std::array<double, kRememberedFrames> variances_{};
  std::size_t frames_heard_ = 0;
  HopReport report_;
};

}  // namespace speechprivacy
