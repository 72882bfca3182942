#include "speechprivacy/spatial/direction_finder.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "speechprivacy/spectral/channel_frame.h"

namespace speechprivacy {
namespace {

constexpr double kSoundMetresPerSecond = 343;
constexpr std::size_t kFramesPerResult = 32;
// A shorter burst at the end of a talk tells too little.
constexpr std::size_t kFewestFrames = 8;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;

}  // namespace

DirectionFinder::DirectionFinder(const AudioFormat& format, double spacing_m)
    : longest_delay_s_(spacing_m / kSoundMetresPerSecond),
      stft_(format.rate_hz),
      bin_hz_(format.rate_hz / (2 * static_cast<double>(stft_.hop_samples()))),
      analyser_(format.channels, stft_),
      channels_(format.channels, Spectrum(stft_.bins())),
      weights_(stft_.bins()),
      phases_(format.channels - 1, Spectrum(std::min(stft_.hop_samples(), kNetworkBins))) {}

std::optional<Direction> DirectionFinder::process(const InputHop& hop) {
  analyser_.process(hop);
  const HopReport& report = analyser_.report();
  if (report.samples > 0 && report.speech_probability > 0.5F) {
    add_frame();
  }
  if (frames_ == 0 || (frames_ < kFramesPerResult && report.speech) || report.samples == 0) {
    return std::nullopt;
  }
  const bool enough = frames_ >= kFewestFrames && weight_ > 0;
  const auto direction = enough ? std::optional(best_direction()) : std::nullopt;
  for (Spectrum& phases : phases_) {
    std::ranges::fill(phases, Bin{});
  }
  weight_ = 0;
  frames_ = 0;
  return direction;
}

void DirectionFinder::add_frame() {
  ++frames_;
  Bands weights;
  analyser_.estimate_background_share(weights);
  for (float& weight : weights) {
    // A steep curve, since one coherent background cell pulls as hard as one of speech.
    weight = std::pow(1 - weight, 4.0F);
  }
  spread_over_bins(weights, weights_);
  for (std::size_t later = 0; later < channels_.size(); ++later) {
    analyse_channel(stft_, analyser_.input(), Analyser::kDelayHops, later, channels_[later]);
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      Spectrum& phases = phases_[later - earlier - 1];
      for (std::size_t bin = 1; bin < phases.size(); ++bin) {
        const Bin cross = times(channels_[earlier][bin], std::conj(channels_[later][bin]));
        // A dead channel gives no direction.
        if (const float size = std::sqrt(std::norm(cross)); size > 0) {
          phases[bin] += cross * (weights_[bin] / size);
          weight_ += weights_[bin];
        }
      }
    }
  }
}

double DirectionFinder::agreement_with(double delay_s) const {
  double sum = 0;
  for (std::size_t apart = 1; apart <= phases_.size(); ++apart) {
    const Bin step(
        std::polar(1.0, -2 * std::numbers::pi * bin_hz_ * delay_s * static_cast<double>(apart)));
    Bin turn = 1;
    for (const Bin phase : phases_[apart - 1]) {
      sum += times(phase, turn).real();
      turn = times(turn, step);
    }
  }
  return sum / weight_;
}

Direction DirectionFinder::best_direction() const {
  Direction best{.confidence = -1};
  for (int degrees = -90; degrees <= 90; ++degrees) {
    const double delay_s = -longest_delay_s_ * std::sin(degrees * kRadiansPerDegree);
    if (const double agreement = agreement_with(delay_s); agreement > best.confidence) {
      best = {static_cast<double>(degrees), delay_s, agreement};
    }
  }
  best.confidence = std::clamp(best.confidence, 0.0, 1.0);
  return best;
}

}  // namespace speechprivacy
