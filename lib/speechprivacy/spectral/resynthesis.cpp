#include "speechprivacy/spectral/resynthesis.h"

#include <algorithm>

namespace speechprivacy {

Resynthesis::Resynthesis(int channels, Stft& stft, const InputHistory& input, std::size_t age)
    : channels_(channels), stft_(stft), input_(input), age_(age), tail_(stft.hop_samples()) {}

void Resynthesis::pass(std::span<float> output) {
  const std::span<const float> rise = stft_.crossfade().first(tail_.size());
  for (std::size_t channel = 0; channel < channels_; ++channel) {
    const std::span<const float> original = input_.samples(age_, channel);
    for (std::size_t i = 0; i < original.size(); ++i) {
      output[i * channels_ + channel] = has_tail_ ? tail_[i] + rise[i] * original[i] : original[i];
    }
  }
  touched_ = has_tail_;
  has_tail_ = false;
}

void Resynthesis::replace(std::span<const Bin> spectrum, float offset, std::span<float> output) {
  const std::span<float> frame = stft_.synthesise(spectrum);
  const std::span<const float> crossfade = stft_.crossfade();
  for (std::size_t i = 0; i < frame.size(); ++i) {
    frame[i] += offset * crossfade[i];
  }
  const std::span<const float> fall = crossfade.last(tail_.size());
  for (std::size_t channel = 0; channel < channels_; ++channel) {
    const std::span<const float> original = input_.samples(age_, channel);
    for (std::size_t i = 0; i < original.size(); ++i) {
      output[i * channels_ + channel] = frame[i] + (has_tail_ ? tail_[i] : fall[i] * original[i]);
    }
  }
  std::ranges::copy(frame.last(tail_.size()), tail_.begin());
  touched_ = has_tail_ = true;
}

}  // namespace speechprivacy
