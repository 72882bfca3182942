// What files and command lines hold.

#include <algorithm>
#include <fstream>

#include "fuzz/targets.h"
#include "media/captions.h"
#include "media/decoder.h"
#include "media/dv.h"
#include "media/input.h"
#include "media/truncation.h"
#include "redact/options.h"
#include "separator/template_file.h"
#include "serve/config/config.h"
#include "serve/config/shard.h"
#include "support/scratch.h"

namespace speechprivacy::fuzz {
namespace {

std::string file_with(Input input) {
  static const test::Scratch folder;
  std::ofstream(folder / "input", std::ios::binary)
      .write(reinterpret_cast<const char*>(input.data()), std::ssize(input));
  return folder / "input";
}

void configuration(Input input) {
  // A path that the fuzzer makes up must not lead out of its folder.
  const std::string text(input.begin(), input.end());
  const bool names_a_file = text.contains("_file") || text.contains("tls_") || text.contains("\\u");
  if (!names_a_file) {
    accepts<std::invalid_argument>([&] {
      for (const serve::StreamConfig& each :
           serve::load_config({.file = file_with(input)}).streams) {
        require(!each.source.host.empty() &&
                each.path.find_first_of("\"\r\n ") == std::string::npos);
      }
    });
  }
}

void arguments(Input input) {
  const std::string text = text_of(input);
  accepts<std::invalid_argument>([&] {
    const serve::Endpoint endpoint = serve::parse_endpoint(text);
    require(!endpoint.host.empty() && endpoint.url.find_first_of("\r\n ") == std::string::npos);
  });
  accepts<std::invalid_argument>([&] {
    const redact::Interval span = redact::parse_interval(text);
    require(span.start_s >= 0 && span.end_s > span.start_s);
  });
  accepts<std::invalid_argument>([&] { serve::Shard(text).holds("lobby"); });
  serve::without_addresses(text);
}

void templates(Input input) {
  accepts<std::invalid_argument>([&] {
    for (const NoiseTemplate& each : gst::templates_with_file(file_with(input))) {
      require(std::ranges::all_of(each.levels_db, [](double db) { return std::abs(db) <= 200; }));
    }
  });
}

void captions(Input input) {
  const media::Packet packet(av_packet_alloc());
  av_new_packet(packet.get(), static_cast<int>(input.size()));
  std::ranges::copy(input, packet->data);
  const bool found = media::blank_captions(*packet, AV_CODEC_ID_MPEG2VIDEO);
  require(found || std::ranges::equal(input, std::span(packet->data, packet->size)));
  media::blank_dv_sound(*packet);
  require(std::ranges::count(std::span(packet->data + packet->size, AV_INPUT_BUFFER_PADDING_SIZE),
                             0) == AV_INPUT_BUFFER_PADDING_SIZE);
}

void truncation(Input input) {
  const std::string path = file_with(input);
  for (const char* format : {"wav", "aiff", "mov,mp4", "flv", "asf", "ogg", "mpegts"}) {
    media::ends_abruptly(path, format);
  }
}

// FFmpeg parses these. What is ours is the arithmetic on whatever it reports.
void recording(Input input) {
  accepts<std::runtime_error>([&] { media::refuse_sound_in_video_tracks(file_with(input)); });
  accepts<std::runtime_error>([&] {
    media::Input file(file_with(input));
    file.first_decoded_us();
    std::map<int, media::Decoder> decoders;
    for (const media::Packet packet(av_packet_alloc()); file.read(*packet);) {
      const AVStream& stream = *file.streams()[packet->stream_index];
      if (stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
        media::Decoder& decoder = decoders.try_emplace(stream.index, stream).first->second;
        decoder.decode(packet.get(), [&](std::span<const float> samples, auto /*time_us*/) {
          require(samples.size() % decoder.format().channels == 0);
        });
      }
    }
  });
}

}  // namespace

Targets file_targets() {
  return {{"configuration", configuration}, {"arguments", arguments},   {"templates", templates},
          {"captions", captions},           {"truncation", truncation}, {"recording", recording}};
}

}  // namespace speechprivacy::fuzz
