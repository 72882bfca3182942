#include "speechprivacy/detect/detector.h"

#include <algorithm>
#include <utility>

#include "speechprivacy/detect/analyser.h"
#include "speechprivacy/detect/variance_detector.h"

namespace speechprivacy {
namespace {

class NeuralDetector final : public Detector {
 public:
  NeuralDetector(const AudioFormat& format, HopObserver observer)
      : Detector(format, hop_samples_at(format.rate_hz), Analyser::kLatencyHops,
                 std::move(observer)),
        stft_(format.rate_hz),
        analyser_(format.channels, stft_) {}

  void set_sensitivity(float sensitivity) override { analyser_.set_sensitivity(sensitivity); }

 private:
  HopReport judge(const InputHop& input) override {
    analyser_.process(input);
    return analyser_.report();
  }

  Stft stft_;
  Analyser analyser_;
};

}  // namespace

Detector::Detector(const AudioFormat& format, std::size_t hop_samples, std::size_t latency_hops,
                   HopObserver observer)
    : HopProcessor(format, hop_samples, latency_hops),
      observer_(std::move(observer)),
      delay_line_((latency_hops - 1) * hop_samples * format.channels) {}

void Detector::process_hop(const Hop& hop) {
  const std::span<float> slot = std::span(delay_line_).subspan(oldest_, hop.output.size());
  std::ranges::copy(slot, hop.output.begin());
  std::ranges::copy(hop.input.samples, slot.begin());
  oldest_ = (oldest_ + slot.size()) % delay_line_.size();
  if (const HopReport report = judge(hop.input); report.samples > 0) {
    observer_(report);
  }
}

std::unique_ptr<Detector> make_detector(DetectorMethod method, const AudioFormat& format,
                                        HopObserver observer) {
  if (method == DetectorMethod::kVariance) {
    return std::make_unique<VarianceDetector>(format, std::move(observer));
  }
  return std::make_unique<NeuralDetector>(format, std::move(observer));
}

}  // namespace speechprivacy
