#include "speechprivacy/spectral/resynthesis.h"

#include <algorithm>

#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {

Resynthesis::Resynthesis(int channels, Stft& stft, const InputHistory& input, std::size_t age)
    : channels_(channels), stft_(stft), input_(input), age_(age), tail_(stft.hop_samples()) {}

template <class Sample>
void Resynthesis::write(std::span<float> output, Sample sample) const {
  with_constant_channels(channels_, [&](auto channels) {
    for (std::size_t i = 0; i < tail_.size(); ++i) {
      for (std::size_t channel = 0; channel < channels; ++channel) {
        output[i * channels + channel] = sample(channel, i);
      }
    }
  });
}

void Resynthesis::pass(std::span<float> output) {
  const std::span<const float> rise = stft_.crossfade().first(tail_.size());
  write(output, [&](std::size_t channel, std::size_t i) {
    const float original = input_.samples(age_, channel)[i];
    return has_tail_ ? tail_[i] + rise[i] * original : original;
  });
  touched_ = has_tail_;
  has_tail_ = false;
}

void Resynthesis::replace(std::span<const Bin> spectrum, float offset, std::span<float> output) {
  RealFft::Samples room;
  const std::span<float> frame = stft_.synthesise(spectrum, room);
  const std::span<const float> crossfade = stft_.crossfade();
  with_wide_vectors([&, offset] {
    for (std::size_t i = 0; i < frame.size(); ++i) {
      frame[i] += offset * crossfade[i];
    }
  });
  const std::span<const float> fall = crossfade.last(tail_.size());
  write(output, [&](std::size_t channel, std::size_t i) {
    return frame[i] + (has_tail_ ? tail_[i] : fall[i] * input_.samples(age_, channel)[i]);
  });
  std::ranges::copy(frame.last(tail_.size()), tail_.begin());
  touched_ = has_tail_ = true;
}

}  // namespace speechprivacy
