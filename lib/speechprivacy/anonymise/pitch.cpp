#include "speechprivacy/anonymise/pitch.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

constexpr float kLagsPerSecond = 2 * PitchTracker::kBins * kNominalBinHz;
constexpr std::size_t kShortestLag = 16;
constexpr std::size_t kLongestLag = 114;
// Harmonics stand out up to 2.5 kHz.
constexpr std::size_t kHarmonicBins = 80;
constexpr std::size_t kRumbleBins = 2;
constexpr std::size_t kNeighbourBins = 8;
// A multiple of the period fits as well as the period itself, so each octave down has a price.
constexpr float kOctavePrice = 0.08F;
constexpr float kJumpPrice = 0.25F;
constexpr float kChanceStrength = 0.3F;
constexpr float kClearStrength = 0.5F;
constexpr float kLeastPower = 1e-30F;

}  // namespace

PitchTracker::PitchTracker() : fft_(2 * kBins) {
  constexpr double kPi = std::numbers::pi;
  for (std::size_t lag = 1; lag < kBins; ++lag) {
    const double share = static_cast<double>(lag) / (2 * kBins);
    const double overlap = (1 - share) * std::cos(kPi * share) + std::sin(kPi * share) / kPi;
    // Undoing all of it would lift chance peaks at long lags too.
    lag_gain_[lag] = static_cast<float>(std::pow(overlap, -0.75));
    lag_octaves_[lag] = std::log2(static_cast<float>(lag));
  }
}

std::span<const float> PitchTracker::autocorrelation_of(std::span<const float> power) {
  std::ranges::fill(fft_.bins(), Bin{});
  // Partly flattened, or one strong formant would pass for the pitch.
  for (std::size_t bin = kRumbleBins; bin < kHarmonicBins; ++bin) {
    const std::size_t first = std::max(bin, kNeighbourBins + kRumbleBins) - kNeighbourBins;
    const float nearby = sum_of(power.subspan(first, 2 * kNeighbourBins + 1)) + kLeastPower;
    const float taper = 1 - static_cast<float>(bin) / kHarmonicBins;
    fft_.bins()[bin] = taper * power[bin] / nearby * std::sqrt(std::sqrt(nearby));
  }
  fft_.inverse();
  return fft_.samples();
}

Pitch PitchTracker::track(std::span<const float> power) {
  const std::span<const float> correlation = autocorrelation_of(power);
  const float scale = 1 / (correlation[0] + kLeastPower);
  Pitch best;
  float best_score = -1;
  float best_octaves = usual_octaves_;
  for (std::size_t lag = kShortestLag; lag <= kLongestLag; ++lag) {
    const float before = correlation[lag - 1] * scale;
    const float peak = correlation[lag] * scale;
    const float after = correlation[lag + 1] * scale;
    if (peak <= before || peak < after) {
      continue;
    }
    // The top of the parabola through the three.
    const float offset = (after - before) / (2 * ((peak - before) + (peak - after)));
    const float strength = (peak + offset * (after - before) / 4) * lag_gain_[lag];
    const float jump = std::min(std::abs(lag_octaves_[lag] - usual_octaves_), 1.0F);
    const float score =
        strength - kOctavePrice * lag_octaves_[lag] - kJumpPrice * confidence_ * jump;
    if (score > best_score) {
      best_score = score;
      best_octaves = lag_octaves_[lag];
      best = {.hz = kLagsPerSecond / (static_cast<float>(lag) + offset),
              .periodicity = std::clamp(
                  (strength - kChanceStrength) / (kClearStrength - kChanceStrength), 0.0F, 1.0F)};
    }
  }
  confidence_ += best.periodicity * (1 - confidence_) / 4;
  usual_octaves_ += best.periodicity * (best_octaves - usual_octaves_) * (1 - 0.8F * confidence_);
  confidence_ *= 0.99F;
  return best;
}

}  // namespace speechprivacy
