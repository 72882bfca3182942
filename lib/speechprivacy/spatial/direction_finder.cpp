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
// Cells of speech still hold background, which pulls towards its own direction. Taking all of its
// mean phase out would hide a talker who stands there.
constexpr float kBackgroundTakenOut = 0.6F;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;

}  // namespace

DirectionFinder::DirectionFinder(const AudioFormat& format, double spacing_m)
    : longest_delay_s_(spacing_m / kSoundMetresPerSecond),
      stft_(format.rate_hz),
      bin_hz_(format.rate_hz / (2 * static_cast<double>(stft_.hop_samples()))),
      analyser_(format.channels, stft_),
      channels_(format.channels, Spectrum(stft_.bins())),
      shares_(stft_.bins()),
      cells_(format.channels - 1, std::vector<Cell>(std::min(stft_.hop_samples(), kNetworkBins))) {}

std::optional<Direction> DirectionFinder::process(const InputHop& hop) {
  analyser_.process(hop);
  const HopReport& report = analyser_.report();
  if (report.samples > 0 && report.speech_probability > 0.5F) {
    add_frame();
  }
  if (frames_ == 0 || (frames_ < kFramesPerResult && report.speech) || report.samples == 0) {
    return std::nullopt;
  }
  const auto direction = frames_ >= kFewestFrames ? best_direction() : std::nullopt;
  for (std::vector<Cell>& cells : cells_) {
    std::ranges::fill(cells, Cell{});
  }
  frames_ = 0;
  return direction;
}

void DirectionFinder::add_frame() {
  ++frames_;
  Bands shares;
  analyser_.estimate_background_share(shares);
  spread_over_bins(shares, shares_);
  const auto fourth_power = [](float x) { return x * x * x * x; };
  for (std::size_t later = 0; later < channels_.size(); ++later) {
    analyse_channel(stft_, analyser_.input(), Analyser::kDelayHops, later, channels_[later]);
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      std::vector<Cell>& cells = cells_[later - earlier - 1];
      for (std::size_t bin = 1; bin < cells.size(); ++bin) {
        const Bin cross = times(channels_[earlier][bin], std::conj(channels_[later][bin]));
        // A dead channel gives no direction.
        if (const float size = std::sqrt(std::norm(cross)); size > 0) {
          cells[bin].speech.add(cross / size, fourth_power(1 - shares_[bin]));
          cells[bin].background.add(cross / size, fourth_power(shares_[bin]));
        }
      }
    }
  }
}

double DirectionFinder::agreement_with(double delay_s) const {
  double sum = 0;
  for (std::size_t apart = 1; apart <= cells_.size(); ++apart) {
    const double turns = bin_hz_ * delay_s * static_cast<double>(apart);
    const Bin step(std::polar(1.0, -2 * std::numbers::pi * turns));
    Bin turn = 1;
    for (const Cell& cell : cells_[apart - 1]) {
      sum += times(cell.speech.sum, turn).real();
      turn = times(turn, step);
    }
  }
  return sum;
}

std::optional<Direction> DirectionFinder::best_direction() {
  double weight = 0;
  for (std::vector<Cell>& cells : cells_) {
    for (auto& [speech, background] : cells) {
      speech.sum -=
          background.sum * (kBackgroundTakenOut * speech.weight / (background.weight + 1));
      weight += speech.weight;
    }
  }
  std::optional<Direction> best;
  for (int degrees = -90; degrees <= 90 && weight > 0; ++degrees) {
    const double delay_s = -longest_delay_s_ * std::sin(degrees * kRadiansPerDegree);
    const double agreement = agreement_with(delay_s) / weight;
    if (agreement > (best ? best->confidence : 0)) {
      best = {static_cast<double>(degrees), delay_s, agreement};
    }
  }
  if (best) {
    best->confidence = std::min(best->confidence, 1.0);
  }
  return best;
}

}  // namespace speechprivacy
