#include "speechprivacy/separate/speech_estimate.h"

#include <algorithm>

namespace speechprivacy {

void SpeechEstimate::weigh(const Bands& background_share) {
  Bands speech_share;
  std::ranges::transform(background_share, speech_share.begin(),
                         [](float share) { return 1 - share; });
  spread_over_bins(speech_share, gains_);
}

std::span<const Bin> SpeechEstimate::in_downmix() { return weighted(analyser_.frame().spectrum); }

std::span<const Bin> SpeechEstimate::in_channel(std::size_t channel) {
  if (analyser_.input().channels() == 1) {
    return in_downmix();
  }
  analyse_channel(stft_, analyser_.input(), Analyser::kDelayHops, channel, speech_);
  return weighted(speech_);
}

std::span<const Bin> SpeechEstimate::weighted(std::span<const Bin> mixture) {
  for (std::size_t bin = 0; bin < speech_.size(); ++bin) {
    speech_[bin] = gains_[bin] * mixture[bin];
  }
  return speech_;
}

}  // namespace speechprivacy
