#include "speechprivacy/detect/variance_test.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "speechprivacy/stream/format.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

constexpr std::size_t kFrameMs = 42;
// The thesis gives no threshold. These put it 7 dB over the reference at sensitivity 0, and 1 dB
// over at sensitivity 1.
constexpr double kEvenOddsDb = 5;
constexpr double kDbPerLogOdds = 2;
// Rounding leaves this much of a constant's power.
constexpr double kRoundingShare = 1e-12;

}  // namespace

std::size_t VarianceTest::frame_samples(int rate_hz) {
  return checked({rate_hz, 1}).rate_hz * kFrameMs / 1000;
}

double VarianceTest::variance_of(std::span<const float> frame, std::size_t real_samples) {
  const auto count = static_cast<double>(std::max<std::size_t>(real_samples, 1));
  const double mean = sum_of<double>(frame) / count;
  const double power = dot<double>(frame, frame) / count;
  return std::max(0.0, power * (1 - kRoundingShare) - mean * mean);
}

float VarianceTest::speech_probability(double variance) {
  variances_[frames_heard_++ % kRememberedFrames] = variance;
  const std::size_t known = std::min(frames_heard_, kRememberedFrames);
  const std::size_t quiet = (known * kQuietFrames + kRememberedFrames - 1) / kRememberedFrames;
  auto sorted = variances_;
  std::nth_element(sorted.data(), sorted.data() + quiet - 1, sorted.data() + known);
  const double reference =
      std::accumulate(sorted.data(), sorted.data() + quiet, 0.0) / static_cast<double>(quiet);
  const double excess_db = 10 * std::log10(variance / reference);
  return static_cast<float>(1 / (1 + std::exp((kEvenOddsDb - excess_db) / kDbPerLogOdds)));
}

}  // namespace speechprivacy
