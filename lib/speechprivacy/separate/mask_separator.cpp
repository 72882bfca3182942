#include "speechprivacy/separate/mask_separator.h"

#include <algorithm>

namespace speechprivacy {

MaskSeparator::MaskSeparator(const AudioFormat& format)
    : HopProcessor(format, hop_samples_at(format.rate_hz), Analyser::kLatencyHops),
      stft_(format.rate_hz),
      analyser_(format.channels, stft_),
      estimate_(analyser_, stft_),
      speech_by_channel_(format.channels, OverlapAdd(stft_)),
      speech_(stft_.hop_samples()) {}

void MaskSeparator::process_hop(const Hop& hop) {
  analyser_.process(hop.input);
  Bands background_share;
  analyser_.estimate_background_share(background_share);
  estimate_.weigh(background_share);
  const std::size_t channels = speech_by_channel_.size();
  for (std::size_t channel = 0; channel < channels; ++channel) {
    speech_by_channel_[channel].add(estimate_.in_channel(channel), speech_);
    const std::span<const float> mixture = analyser_.input().samples(Analyser::kDelayHops, channel);
    for (std::size_t i = 0; i < mixture.size(); ++i) {
      hop.output[i * channels + channel] = mixture[i] - speech_[i];
    }
    if (channel == 0 && !hop.speech.empty()) {
      std::ranges::copy(speech_, hop.speech.begin());
    }
  }
}

}  // namespace speechprivacy
