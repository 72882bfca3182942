#include "support/arrays.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace speechprivacy::test {

ArrayScene in_free_field(const Scene& talk, int lag, int channels) {
  std::vector<Signal> inputs;
  for (int channel = 0; channel < channels; ++channel) {
    Signal later = talk.speech;
    const int shift = lag * channel;
    std::ranges::rotate(later, shift > 0 ? later.end() - shift : later.begin() - shift);
    inputs.push_back(later + talk.background);
  }
  return {talk, interleaved(inputs), channels};
}

ArrayScene switching(const Signal& speech, const Signal& noise,
                     const std::vector<std::size_t>& changes, const Signal& second_noise) {
  struct Matrix {
    std::array<float, 2> talker, noise;
  };
  constexpr std::array<Matrix, 2> kMatrices{
      {{{5.4F, 2.4F}, {0.5F, 0.4F}}, {{4.5F, 3.4F}, {0.2F, 0.002F}}}};
  const float noise_rms = kSpeechRms / std::sqrt(10.0F) / kMatrices[0].noise[0];
  const Signal talker = at_rms(speech, kSpeechRms / kMatrices[0].talker[0]);
  const Signal first = at_rms(noise, noise_rms);
  const Signal second = second_noise.empty() ? 0 * first : at_rms(second_noise, noise_rms);
  ArrayScene made;
  for (std::size_t i = 0; i < speech.size(); ++i) {
    const Matrix& matrix = kMatrices[(std::ranges::upper_bound(changes, i) - changes.begin()) % 2];
    for (std::size_t channel = 0; channel < 2; ++channel) {
      made.input.push_back(matrix.talker[channel] * talker[i] + matrix.noise[channel] * first[i] +
                           matrix.noise[1 - channel] * second[i]);
    }
    made.first.speech.push_back(matrix.talker[0] * talker[i]);
    made.first.background.push_back(made.input[2 * i] - made.first.speech[i]);
  }
  return made;
}

Signal white_noise(std::size_t samples, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal(0, kSpeechRms);
  Signal noise(samples);
  std::ranges::generate(noise, [&] { return normal(random); });
  return noise;
}

Signal rumble(std::size_t samples) {
  Signal noise = white_noise(samples, 7);
  for (int pass = 0; pass < 2; ++pass) {
    float state = 0;
    for (float& sample : noise) {
      sample = state += 0.025F * (sample - state);
    }
  }
  return noise;
}

double gain_db(const Scene& first, const Signal& estimate) {
  return 20 * std::log10(rms_of(first.background) / rms_of(estimate + -1.0F * first.speech));
}

}  // namespace speechprivacy::test
