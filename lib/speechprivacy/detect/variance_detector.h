#pragma once

#include "speechprivacy/detect/detector.h"
#include "speechprivacy/detect/gate.h"
#include "speechprivacy/detect/variance_test.h"
#include "speechprivacy/stream/input_history.h"

namespace speechprivacy {

// Rebordão's detector: the variance test, with a gate that leaves margins around speech.
class VarianceDetector final : public Detector {
 public:
  VarianceDetector(const AudioFormat& format, HopObserver observer);

  void set_sensitivity(float sensitivity) override { gate_.set_sensitivity(sensitivity); }

 private:
  HopReport judge(const InputHop& input) override;

  InputHistory input_;
  Gate gate_;
  VarianceTest test_;
  HopReport report_;
};

}  // namespace speechprivacy
