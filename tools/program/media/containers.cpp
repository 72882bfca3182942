#include "media/containers.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace speechprivacy::media {
namespace {

// clang-format off
//                               muxer       fallback codec         video  times  priming
constexpr Container kMp4        {"mp4",      AV_CODEC_ID_AAC,       true,  true,  true};
constexpr Container kMov        {"mov",      AV_CODEC_ID_AAC,       true,  true,  true};
constexpr Container k3gp        {"3gp",      AV_CODEC_ID_AAC,       true,  true,  true};
constexpr Container kM4a        {"ipod",     AV_CODEC_ID_AAC,       false, true,  true};
constexpr Container kMatroska   {"matroska", AV_CODEC_ID_FLAC,      true,  true,  false};
constexpr Container kWebm       {"webm",     AV_CODEC_ID_OPUS,      true,  true,  false};
constexpr Container kAvi        {"avi",      AV_CODEC_ID_PCM_S16LE, true,  false, false};
constexpr Container kTransport  {"mpegts",   AV_CODEC_ID_AAC,       true,  true,  false};
constexpr Container kAvchd      {"mpegts",   AV_CODEC_ID_AC3,       true,  true,  false, "mpegts_m2ts_mode=1"};
constexpr Container kWav        {"wav",      AV_CODEC_ID_PCM_S16LE, false, false, false, "rf64=auto"};
constexpr Container kFlac       {"flac",     AV_CODEC_ID_FLAC,      false, false, true};
constexpr Container kMp3        {"mp3",      AV_CODEC_ID_MP3,       false, false, true};
constexpr Container kAdts       {"adts",     AV_CODEC_ID_AAC,       false, false, false, "write_id3v2=1"};
constexpr Container kOgg        {"ogg",      AV_CODEC_ID_OPUS,      true,  false, true};
constexpr Container kOpus       {"opus",     AV_CODEC_ID_OPUS,      false, false, true};
// clang-format on

constexpr auto kExtensions = std::to_array<std::pair<const char*, const Container*>>({
    {".mp4", &kMp4}, {".m4v", &kMp4},      {".mov", &kMov},      {".3gp", &k3gp},
    {".m4a", &kM4a}, {".mkv", &kMatroska}, {".mka", &kMatroska}, {".webm", &kWebm},
    {".avi", &kAvi}, {".ts", &kTransport}, {".mts", &kAvchd},    {".m2ts", &kAvchd},
    {".wav", &kWav}, {".flac", &kFlac},    {".mp3", &kMp3},      {".aac", &kAdts},
    {".ogg", &kOgg}, {".oga", &kOgg},      {".ogv", &kOgg},      {".opus", &kOpus},
});

bool among(AVCodecID codec, std::initializer_list<AVCodecID> codecs) {
  return std::ranges::contains(codecs, codec);
}

}  // namespace

bool Container::holds(AVCodecID codec) const {
  // These muxers do not say what they take, or take codecs that they cannot label or time.
  if (this == &kTransport) {
    return among(codec, {AV_CODEC_ID_AAC, AV_CODEC_ID_MP2, AV_CODEC_ID_MP3, AV_CODEC_ID_AC3,
                         AV_CODEC_ID_EAC3, AV_CODEC_ID_OPUS, AV_CODEC_ID_H264, AV_CODEC_ID_HEVC,
                         AV_CODEC_ID_MPEG4, AV_CODEC_ID_MPEG1VIDEO, AV_CODEC_ID_MPEG2VIDEO});
  }
  if (this == &kAvchd) {
    return among(codec, {AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3, AV_CODEC_ID_PCM_BLURAY,
                         AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_MPEG2VIDEO});
  }
  if (this == &kOgg) {
    return among(codec, {AV_CODEC_ID_VORBIS, AV_CODEC_ID_OPUS, AV_CODEC_ID_FLAC, AV_CODEC_ID_SPEEX,
                         AV_CODEC_ID_THEORA, AV_CODEC_ID_VP8});
  }
  if (this == &kWebm) {
    return among(codec, {AV_CODEC_ID_VORBIS, AV_CODEC_ID_OPUS, AV_CODEC_ID_VP8, AV_CODEC_ID_VP9,
                         AV_CODEC_ID_AV1});
  }
  const bool needs_packets = among(codec, {AV_CODEC_ID_VORBIS, AV_CODEC_ID_OPUS, AV_CODEC_ID_FLAC});
  if (this == &kWav && (needs_packets || among(codec, {AV_CODEC_ID_AAC, AV_CODEC_ID_MP3}))) {
    return false;
  }
  if ((this == &kAvi && needs_packets) ||
      (this != &kMatroska && holds_video && codec == AV_CODEC_ID_FLAC)) {
    return false;
  }
  const AVOutputFormat* format = av_guess_format(muxer, nullptr, nullptr);
  // Matroska takes AVI's codecs too, but owns up only to its own.
  const bool borrowed = this == &kMatroska && kAvi.holds(codec);
  return codec == fallback_codec || borrowed ||
         avformat_query_codec(format, codec, FF_COMPLIANCE_NORMAL) == 1;
}

const Container* container_for(const std::filesystem::path& path) {
  for (const auto& [extension, container] : kExtensions) {
    if (av_strcasecmp(extension, path.extension().c_str()) == 0) {
      return container;
    }
  }
  return nullptr;
}

std::string known_extensions() {
  std::string list;
  for (const auto& [extension, container] : kExtensions) {
    list += (list.empty() ? "" : ", ") + std::string(extension);
  }
  return list;
}

}  // namespace speechprivacy::media
