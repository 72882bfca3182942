#pragma once

#include <memory>
#include <vector>

#include "speechprivacy/detect/hop_report.h"
#include "speechprivacy/stream/hop_processor.h"

namespace speechprivacy {

enum class DetectorMethod {
  kNeural,
  // Rebordão's detector, which takes any sound above the noise floor for speech.
  kVariance,
};

// Reports speech to an observer, and holds the audio back until it has. The audio is not changed.
class Detector : public HopProcessor {
 public:
  // From 0 to 1. Higher marks more as speech.
  virtual void set_sensitivity(float sensitivity) = 0;

 protected:
  Detector(const AudioFormat& format, std::size_t hop_samples, std::size_t latency_hops,
           HopObserver observer);

  // Takes the newest hop, and describes the one that is about to come out.
  virtual HopReport judge(const InputHop& input) = 0;

 private:
  void process_hop(const Hop& hop) final;

  HopObserver observer_;
  std::vector<float> delay_line_;
  std::size_t oldest_ = 0;
};

std::unique_ptr<Detector> make_detector(DetectorMethod method, const AudioFormat& format,
                                        HopObserver observer);

}  // namespace speechprivacy
