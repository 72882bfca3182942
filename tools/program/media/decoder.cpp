#include "media/decoder.h"

#include <algorithm>
#include <format>

namespace speechprivacy::media {
namespace {

Codec open_decoder(const AVStream& stream, const std::string& problem) {
  const AVCodecParameters& parameters = *stream.codecpar;
  const AVCodec* decoder = avcodec_find_decoder(parameters.codec_id);
  if (decoder == nullptr) {
    throw std::runtime_error(problem + ": there is no decoder for its codec");
  }
  const int channels = parameters.ch_layout.nb_channels;
  if (parameters.sample_rate <= 0 || channels <= 0) {
    throw std::runtime_error(problem + ": its sample rate or channel count is unknown");
  }
  if (channels > kMaxChannels) {
    throw std::runtime_error(std::format("{}: it has {} channels, and the limit is {}", problem,
                                         channels, kMaxChannels));
  }
  Codec codec(allocated(avcodec_alloc_context3(decoder)));
  check(avcodec_parameters_to_context(codec.get(), &parameters), problem);
  codec->pkt_timebase = stream.time_base;
  // Unless told otherwise, these only log a wrong checksum.
  const bool has_checksums = parameters.codec_id == AV_CODEC_ID_FLAC ||
                             parameters.codec_id == AV_CODEC_ID_AC3 ||
                             parameters.codec_id == AV_CODEC_ID_EAC3;
  codec->err_recognition = AV_EF_CRCCHECK | (has_checksums ? AV_EF_EXPLODE : 0);
  check(avcodec_open2(codec.get(), decoder, nullptr), problem);
  return codec;
}

// Taggers leave ID3 tags and zeros between and after the frames of MP3 and FLAC files.
std::string_view without_tags(std::string_view bytes) {
  constexpr std::size_t kId3v1Bytes = 128;
  constexpr std::size_t kId3v2HeaderBytes = 10;
  if (bytes.size() >= kId3v1Bytes && bytes.substr(bytes.size() - kId3v1Bytes).starts_with("TAG")) {
    bytes.remove_suffix(kId3v1Bytes);
  }
  if (bytes.size() >= kId3v2HeaderBytes && bytes.starts_with("ID3")) {
    std::size_t length = 0;
    for (const char digit : bytes.substr(6, 4)) {
      length = length << 7 | (digit & 0x7F);
    }
    bytes.remove_prefix(std::min(bytes.size(), kId3v2HeaderBytes + length));
  }
  return bytes.find_first_not_of('\0') == std::string_view::npos ? std::string_view() : bytes;
}

}  // namespace

Decoder::Decoder(const AVStream& stream)
    : problem_(std::format("cannot decode audio track {} ({})", stream.index,
                           avcodec_get_name(stream.codecpar->codec_id))),
      damage_("the file is damaged or truncated: " + problem_),
      codec_(open_decoder(stream, problem_)),
      frame_(allocated(av_frame_alloc())),
      converter_(frame_like(AV_SAMPLE_FMT_FLT,
                            std::clamp(stream.codecpar->sample_rate, kMinRateHz, kMaxRateHz),
                            stream.codecpar->ch_layout)) {}

void Decoder::decode(AVPacket* packet, const Sink& sink) {
  if (packet != nullptr &&
      (codec_->codec_id == AV_CODEC_ID_MP3 || codec_->codec_id == AV_CODEC_ID_FLAC)) {
    const std::string_view whole(reinterpret_cast<const char*>(packet->data), packet->size);
    const std::string_view audio = without_tags(whole);
    packet->data += audio.empty() ? 0 : audio.data() - whole.data();
    packet->size = static_cast<int>(audio.size());
  }
  if (packet != nullptr && packet->size == 0) {
    return;
  }
  check(avcodec_send_packet(codec_.get(), packet), damage_);
  while (has_output(avcodec_receive_frame(codec_.get(), frame_.get()), damage_)) {
    deliver(frame_.get(), sink);
  }
  if (packet == nullptr) {
    deliver(nullptr, sink);
  }
}

void Decoder::deliver(const AVFrame* frame, const Sink& sink) {
  const AVFrame& floats = converter_.convert(frame);
  std::optional<std::int64_t> time_us;
  if (frame != nullptr && frame->pts != AV_NOPTS_VALUE) {
    time_us = av_rescale_q(frame->pts, codec_->pkt_timebase, kMicroseconds);
  }
  if (floats.nb_samples > 0) {
    const auto values = static_cast<std::size_t>(floats.nb_samples) * format().channels;
    sink({reinterpret_cast<const float*>(floats.data[0]), values}, time_us);
  }
}

}  // namespace speechprivacy::media
