#include "speechprivacy/spatial/downmixed_stft.h"

namespace speechprivacy {

float analyse_channel(Stft& stft, const InputHistory& input, std::size_t age, std::size_t channel,
                      std::span<Bin> spectrum) {
  const auto real_part = [&](std::size_t hop_age) {
    return input.samples(hop_age, channel).first(input.hop(hop_age).real_samples);
  };
  const float offset = input.offset(channel);
  stft.analyse(real_part(age), real_part(age - 1), offset, spectrum);
  return offset;
}

DownmixedStft::DownmixedStft(int channels, Stft& stft)
    : stft_(stft),
      channel_spectra_(channels > 1 ? channels : 0, Spectrum(stft.bins())),
      downmix_(channels > 1 ? stft.bins() : 0) {}

float DownmixedStft::analyse(const InputHistory& input, bool may_adapt, std::span<Bin> mix) {
  if (channel_spectra_.empty()) {
    return analyse_channel(stft_, input, 1, 0, mix);
  }
  float offset = 0;
  for (std::size_t channel = 0; channel < channel_spectra_.size(); ++channel) {
    offset += analyse_channel(stft_, input, 1, channel, channel_spectra_[channel]);
  }
  downmix_.process(channel_spectra_, may_adapt, mix);
  return offset / static_cast<float>(channel_spectra_.size());
}

}  // namespace speechprivacy
