#include "speechprivacy/spatial/downmix.h"

#include <algorithm>
#include <cmath>

#include "speechprivacy/spatial/dead_channel.h"
#include "speechprivacy/spectral/channel_frame.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

// A memory of about one second.
constexpr float kRate = 0.016F;
// Polarity flips only on clear evidence, either way.
constexpr float kClearCorrelation = 0.7F;

float real_product(const Spectrum& a, const Spectrum& b) { return dot(parts_of(a), parts_of(b)); }

}  // namespace

Downmix::Downmix(int channels, Stft& stft)
    : stft_(stft), spectra_(channels > 1 ? channels : 0, Spectrum(stft.bins())) {
  polarities_.fill(1);
}

void Downmix::analyse(const InputHistory& input, std::span<Bin> mix) {
  if (spectra_.empty()) {
    analyse_channel(stft_, input, 1, 0, mix);
    return;
  }
  for (std::size_t channel = 0; channel < spectra_.size(); ++channel) {
    analyse_channel(stft_, input, 1, channel, spectra_[channel]);
  }
  adapt();
  std::ranges::fill(mix, Bin{});
  for (std::size_t channel = 0; channel < spectra_.size(); ++channel) {
    const float weight = gain_ * polarities_[channel];
    for (std::size_t bin = 0; bin < mix.size(); ++bin) {
      mix[bin] += weight * spectra_[channel][bin];
    }
  }
}

void Downmix::adapt() {
  const std::size_t count = spectra_.size();
  for (std::size_t c = 0; c < count; ++c) {
    power_[c] += kRate * (real_product(spectra_[c], spectra_[c]) - power_[c]);
  }
  const float least_live = kDeadPowerRatio * *std::ranges::max_element(power_);
  const auto is_live = [&](float power) { return power >= least_live; };
  const auto powers = std::span(power_).first(count);
  const auto lead = std::ranges::find_if(powers, is_live) - powers.begin();
  gain_ = 1 / static_cast<float>(std::ranges::count_if(powers, is_live));
  for (std::size_t c = 0; c < count; ++c) {
    correlation_[c] += kRate * (real_product(spectra_[c], spectra_[lead]) - correlation_[c]);
    const bool clear = std::abs(correlation_[c]) >
                       kClearCorrelation * std::sqrt(power_[c]) * std::sqrt(power_[lead]);
    polarities_[c] = clear ? std::copysign(1.0F, correlation_[c]) : polarities_[c];
  }
}

}  // namespace speechprivacy
