#include "speechprivacy/spatial/downmixed_stft.h"

#include "speechprivacy/spectral/channel_frame.h"

namespace speechprivacy {

DownmixedStft::DownmixedStft(int channels, Stft& stft)
    : stft_(stft), channel_spectra_(channels > 1 ? channels : 0, Spectrum(stft.bins())) {}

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
