#include "speechprivacy/detect/variance_detector.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

constexpr std::size_t kFrameMs = 42;
// The same margins as the network's gate leaves: 84 ms before speech and 252 ms after.
constexpr std::size_t kEarlyFrames = 2;
constexpr std::size_t kLateFrames = 6;
// A stream that starts within a word has no quiet frame to compare with for about this long.
constexpr std::size_t kFewestFramesToJudge = 12;
// The thesis gives no threshold. These put it 7 dB over the reference at sensitivity 0, and 1 dB
// over at sensitivity 1.
constexpr double kEvenOddsDb = 5;
constexpr double kDbPerLogOdds = 2;
// Rounding leaves this much of a constant's power.
constexpr double kRoundingShare = 1e-12;

std::size_t frame_samples(const AudioFormat& format) {
  return checked(format).rate_hz * kFrameMs / 1000;
}

}  // namespace

VarianceDetector::VarianceDetector(const AudioFormat& format, HopObserver observer)
    : Detector(format, frame_samples(format), kEarlyFrames + 1, std::move(observer)),
      input_(format.channels, frame_samples(format), kEarlyFrames + 1),
      gate_(kEarlyFrames + kLateFrames) {}

double VarianceDetector::newest_variance() const {
  const auto count = static_cast<double>(input_.hop(0).real_samples);
  double variance = 0;
  for (std::size_t channel = 0; channel < input_.channels() && count > 0; ++channel) {
    const std::span<const float> frame = input_.samples(0, channel);
    const double mean = sum_of<double>(frame) / count;
    const double power = dot<double>(frame, frame) / count;
    variance += std::max(0.0, power * (1 - kRoundingShare) - mean * mean);
  }
  return variance;
}

double VarianceDetector::reference_after(double variance) {
  variances_[frames_heard_++ % kRememberedFrames] = variance;
  const std::size_t known = std::min(frames_heard_, kRememberedFrames);
  const std::size_t quiet = (known * kQuietFrames + kRememberedFrames - 1) / kRememberedFrames;
  auto sorted = variances_;
  std::nth_element(sorted.data(), sorted.data() + quiet - 1, sorted.data() + known);
  return std::accumulate(sorted.data(), sorted.data() + quiet, 0.0) / static_cast<double>(quiet);
}

HopReport VarianceDetector::judge(const InputHop& input) {
  input_.push(input);
  float probability = 0;
  // Digital silence says nothing of the noise.
  if (const double variance = newest_variance(); variance > 0) {
    const double excess_db = 10 * std::log10(variance / reference_after(variance));
    probability = static_cast<float>(1 / (1 + std::exp((kEvenOddsDb - excess_db) / kDbPerLogOdds)));
  }
  gate_.process(probability, input_.hop(0).faulty || input.real_samples == 0 ||
                                 frames_heard_ < kFewestFramesToJudge);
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
