#include "speechprivacy/detect/variance_detector.h"

#include <utility>

namespace speechprivacy {
namespace {

// The same margins as the network's gate leaves: 84 ms before speech and 252 ms after.
constexpr std::size_t kEarlyFrames = 2;
constexpr std::size_t kLateFrames = 6;
// A stream that starts within a word has no quiet frame to compare with for about this long.
constexpr std::size_t kFewestFramesToJudge = 12;

}  // namespace

VarianceDetector::VarianceDetector(const AudioFormat& format, HopObserver observer)
    : Detector(format, VarianceTest::frame_samples(format.rate_hz), kEarlyFrames + 1,
               std::move(observer)),
      input_(format.channels, VarianceTest::frame_samples(format.rate_hz), kEarlyFrames + 1),
      gate_(kEarlyFrames + kLateFrames) {}

HopReport VarianceDetector::judge(const InputHop& input) {
  input_.push(input);
  double variance = 0;
  for (std::size_t channel = 0; channel < input_.channels(); ++channel) {
    variance += VarianceTest::variance_of(input_.samples(0, channel), input.real_samples);
  }
  // Digital silence says nothing of the noise.
  const float probability = variance > 0 ? test_.speech_probability(variance) : 0;
  gate_.process(probability, input_.hop(0).faulty || input.real_samples == 0 ||
                                 test_.frames_heard() < kFewestFramesToJudge);
  const InputHistory::Hop& leaving = input_.hop(kEarlyFrames);
  report_ = {.position = report_.position + report_.samples,
             .samples = leaving.real_samples,
             .speech_probability = probability,
             .speech = gate_.speech(),
             .gate_open = gate_.is_open(),
             .faulty = leaving.faulty};
  return report_;
}

}  // namespace speechprivacy
