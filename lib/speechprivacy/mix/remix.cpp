#include "speechprivacy/mix/remix.h"

#include <algorithm>
#include <array>
#include <limits>

#include "speechprivacy/stream/format.h"
#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

constexpr std::size_t kChunkSamples = 320;
constexpr float kLargestFloat = std::numeric_limits<float>::max();

template <class Real>
using Chunk = std::array<Real, kChunkSamples * kMaxChannels>;

template <class Real>
std::span<Real> read(const MixInput& input, std::size_t first, std::size_t samples,
                     Chunk<Real>& chunk) {
  const std::span<Real> values = std::span(chunk).first(samples * input.channels);
  if (input.bytes.empty()) {
    std::ranges::fill(values, Real{0});
    return values;
  }
  decode(input.encoding,
         input.bytes.subspan(first * input.channels * bytes_per_value(input.encoding)), values);
  if (input.encoding == Encoding::kF32) {
    for (Real& value : values) {
      value = std::abs(value) <= kLargestFloat ? value : 0;
    }
  }
  return values;
}

// In place, from the end.
template <class Real>
std::span<Real> repeat_over_channels(std::size_t samples, std::size_t channels,
                                     Chunk<Real>& chunk) {
  for (std::size_t sample = samples; sample-- > 0;) {
    std::fill_n(&chunk[sample * channels], channels, Real{chunk[sample]});
  }
  return std::span(chunk).first(samples * channels);
}

template <class Real>
void remix_as(const MixInput& background, const MixInput& speech, std::span<std::byte> output,
              IntactnessMeter& meter) {
  const std::size_t sample_bytes = background.channels * bytes_per_value(background.encoding);
  const std::size_t total = output.size() / sample_bytes;
  const Real limit = background.encoding == Encoding::kF32 ? kLargestFloat : 1;
  const auto background_volume = static_cast<Real>(background.volume);
  const auto speech_volume = static_cast<Real>(speech.volume);
  Chunk<Real> background_chunk;
  Chunk<Real> speech_chunk;
  for (std::size_t first = 0; first < total; first += kChunkSamples) {
    const std::size_t samples = std::min(kChunkSamples, total - first);
    const std::span<Real> scene = read(background, first, samples, background_chunk);
    std::span<Real> mix = read(speech, first, samples, speech_chunk);
    if (speech.channels != background.channels) {
      mix = repeat_over_channels(samples, background.channels, speech_chunk);
    }
    for (std::size_t i = 0; i < mix.size(); ++i) {
      const Real sum = background_volume * scene[i] + speech_volume * mix[i];
      mix[i] = std::min(std::max(sum, -limit), limit);
    }
    meter.add<Real>(scene, mix);
    encode<Real>(background.encoding, mix, output.subspan(first * sample_bytes));
  }
}

}  // namespace

void remix(const MixInput& background, const MixInput& speech, std::span<std::byte> output,
           IntactnessMeter& meter) {
  // A double holds every value of every encoding exactly, and a float those of S16.
  if (background.encoding == Encoding::kS16 && speech.encoding == Encoding::kS16) {
    with_wide_vectors([&] { remix_as<float>(background, speech, output, meter); });
  } else {
    with_wide_vectors([&] { remix_as<double>(background, speech, output, meter); });
  }
}

}  // namespace speechprivacy
