#include "score.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <format>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "media/decoder.h"
#include "media/input.h"
#include "speechprivacy/score/scores.h"

namespace speechprivacy::score {
namespace {

// Recordings are held whole: this is 1 GB, and 93 minutes at 48 kHz.
constexpr std::size_t kMostSamples = std::size_t{1} << 28;
// Codecs pad the end by up to this much.
constexpr double kLengthToleranceS = 0.2;

struct Sound {
  int rate_hz = 0;
  std::vector<float> samples;
};

// The first channel of the first audio track.
Sound decode(const std::filesystem::path& path) {
  media::Input input(path);
  const auto streams = input.streams();
  const auto audio = std::ranges::find(streams, AVMEDIA_TYPE_AUDIO, [](const AVStream* stream) {
    return stream->codecpar->codec_type;
  });
  if (audio == streams.end()) {
    throw std::runtime_error("there is no audio track");
  }
  const int index = (*audio)->index;
  media::Decoder decoder(**audio);
  Sound sound{.rate_hz = decoder.format().rate_hz, .samples = {}};
  const std::size_t channels = decoder.format().channels;
  const media::Decoder::Sink append = [&](std::span<const float> values, auto /*time_us*/) {
    const std::size_t before = sound.samples.size();
    if (before > kMostSamples) {
      throw std::runtime_error("it is longer than the limit of " + std::to_string(kMostSamples) +
                               " samples");
    }
    sound.samples.resize(before + values.size() / channels);
    for (std::size_t i = before; i < sound.samples.size(); ++i) {
      sound.samples[i] = values[(i - before) * channels];
    }
  };
  for (const media::Packet packet(media::allocated(av_packet_alloc())); input.read(*packet);) {
    if (packet->stream_index == index) {
      decoder.decode(packet.get(), append);
    }
  }
  decoder.decode(nullptr, append);
  if (!std::ranges::all_of(sound.samples, [](float value) { return std::abs(value) < 1e10F; })) {
    throw std::runtime_error("it holds samples that are not finite");
  }
  return sound;
}

Sound load(const std::filesystem::path& path) {
  try {
    return decode(path);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
}

// Calls `compare` on as much of the reference at `path` and of `output` as both have.
template <class Compare>
auto against(const std::filesystem::path& path, const Sound& output, Compare compare) {
  const Sound reference = load(path);
  if (reference.rate_hz != output.rate_hz) {
    throw std::runtime_error(
        std::format("{} is at {} Hz and the output at {} Hz; resample one of them", path.string(),
                    reference.rate_hz, output.rate_hz));
  }
  const auto [shorter, longer] = std::minmax({reference.samples.size(), output.samples.size()});
  if (static_cast<double>(longer - shorter) > kLengthToleranceS * output.rate_hz) {
    throw std::runtime_error(std::format(
        "{} has {} samples and the output {}; they must start together and be equally long",
        path.string(), reference.samples.size(), output.samples.size()));
  }
  return compare(std::span(reference.samples).first(shorter),
                 std::span(output.samples).first(shorter));
}

}  // namespace

void run(const Options& options) {
  const Sound output = load(options.output);
  nlohmann::ordered_json scores;
  if (!options.speech.empty()) {
    const Intelligibility heard = against(options.speech, output, [&](auto speech, auto signal) {
      return intelligibility(speech, signal, output.rate_hz);
    });
    scores["stoi"] = heard.stoi;
    scores["estoi"] = heard.estoi;
  }
  if (!options.background.empty()) {
    scores["bi"] = against(options.background, output, background_intactness);
  }
  if (options.json) {
    std::puts(scores.dump().c_str());
    return;
  }
  for (const auto& [name, value] : scores.items()) {
    std::printf("%-6s%.4f\n", name.c_str(), value.get<double>());
  }
}

}  // namespace speechprivacy::score
