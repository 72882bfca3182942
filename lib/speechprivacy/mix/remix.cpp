#include "speechprivacy/mix/remix.h"

#include <algorithm>
#include <array>
#include <limits>

#include "speechprivacy/stream/format.h"

namespace speechprivacy {
namespace {

constexpr std::size_t kChunkSamples = 128;
constexpr double kLargestFloat = std::numeric_limits<float>::max();

// A double holds every value of every encoding exactly.
using Chunk = std::array<double, kChunkSamples * kMaxChannels>;

std::span<double> read(const MixInput& input, std::size_t first, std::size_t samples,
                       Chunk& chunk) {
  const std::span<double> values = std::span(chunk).first(samples * input.channels);
  if (input.bytes.empty()) {
    std::ranges::fill(values, 0.0);
    return values;
  }
  decode(input.encoding,
         input.bytes.subspan(first * input.channels * bytes_per_value(input.encoding)), values);
  if (input.encoding == Encoding::kF32) {
    for (double& value : values) {
      value = std::abs(value) <= kLargestFloat ? value : 0;
    }
  }
  return values;
}

// In place, from the end.
std::span<double> repeat_over_channels(std::size_t samples, std::size_t channels, Chunk& chunk) {
  for (std::size_t sample = samples; sample-- > 0;) {
    std::fill_n(&chunk[sample * channels], channels, double{chunk[sample]});
  }
  return std::span(chunk).first(samples * channels);
}

}  // namespace

void remix(const MixInput& background, const MixInput& speech, std::span<std::byte> output,
           IntactnessMeter& meter) {
  const std::size_t sample_bytes = background.channels * bytes_per_value(background.encoding);
  const std::size_t total = output.size() / sample_bytes;
  const double limit = background.encoding == Encoding::kF32 ? kLargestFloat : 1;
  Chunk background_chunk;
  Chunk speech_chunk;
  for (std::size_t first = 0; first < total; first += kChunkSamples) {
    const std::size_t samples = std::min(kChunkSamples, total - first);
    const std::span<double> scene = read(background, first, samples, background_chunk);
    std::span<double> mix = read(speech, first, samples, speech_chunk);
    if (speech.channels != background.channels) {
      mix = repeat_over_channels(samples, background.channels, speech_chunk);
    }
    for (std::size_t i = 0; i < mix.size(); ++i) {
      const double sum = background.volume * scene[i] + speech.volume * mix[i];
      mix[i] = std::min(std::max(sum, -limit), limit);
    }
    meter.add<double>(scene, mix);
    encode<double>(background.encoding, mix, output.subspan(first * sample_bytes));
  }
}

}  // namespace speechprivacy
