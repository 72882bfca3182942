extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <array>
#include <format>

#include "serve/relay/audio_codecs.h"

namespace speechprivacy::serve {
namespace {

using media::allocated;
using media::check;

constexpr const char* kProblem = "cannot encode the audio";
constexpr const char* kAac = "MPEG4-GENERIC";
constexpr int kDynamicPayloadType = 97;
constexpr int kAacFrameSamples = 1024;
constexpr int kPacketsPerSecond = 50;

// The first that loses nothing, or else the last.
template <std::size_t kCount>
int fitting(const std::array<int, kCount>& rates, int rate_hz) {
  return *std::min(std::ranges::lower_bound(rates, rate_hz), rates.end() - 1);
}

TrackFormat aac_format(const AudioFormat& sound) {
  // Below 16 kHz, a frame would add more delay than the filter does.
  constexpr std::array kRates{16000, 22050, 24000, 32000, 44100, 48000};
  const int rate_hz = fitting(kRates, sound.rate_hz);
  constexpr int kLowComplexity = 2;
  const int rate_index = 8 - static_cast<int>(std::ranges::find(kRates, rate_hz) - kRates.begin());
  const int config = kLowComplexity << 11 | rate_index << 7 | sound.channels << 3;
  return {kAac, kDynamicPayloadType, rate_hz, sound.channels,
          std::format("streamtype=5;profile-level-id=1;mode=AAC-hbr;sizelength=13;indexlength=3;"
                      "indexdeltalength=3;config={:04x}",
                      config)};
}

TrackFormat opus_format(const AudioFormat& sound) {
  const int rate_hz = fitting(std::array{8000, 12000, 16000, 24000, 48000}, sound.rate_hz);
  return {"OPUS", kDynamicPayloadType, 48000, 2,
          std::format("sprop-maxcapturerate={};sprop-stereo={}", rate_hz, sound.channels - 1)};
}

TrackFormat g711_format(const std::string& encoding, const AudioFormat& sound) {
  const int static_type = encoding == "PCMA" ? 8 : 0;
  return {encoding, sound == AudioFormat{8000, 1} ? static_type : kDynamicPayloadType,
          sound.rate_hz, sound.channels};
}

media::Codec open_encoder(const TrackFormat& format) {
  const std::map<std::string, const char*> names{
      {"PCMA", "pcm_alaw"}, {"PCMU", "pcm_mulaw"}, {kAac, "aac"}, {"OPUS", "libopus"}};
  const AVCodec* encoder = avcodec_find_encoder_by_name(names.at(format.encoding));
  if (encoder == nullptr) {
    throw std::runtime_error("this FFmpeg cannot encode " + format.encoding);
  }
  const AudioFormat sound = sound_of(format);
  media::Codec codec(allocated(avcodec_alloc_context3(encoder)));
  codec->sample_fmt = encoder->sample_fmts[0];
  codec->sample_rate = sound.rate_hz;
  codec->time_base = {1, sound.rate_hz};
  av_channel_layout_default(&codec->ch_layout, sound.channels);
  codec->bit_rate = std::min(3 * sound.rate_hz, 80000) * sound.channels;
  if (format.encoding == kAac) {
    av_opt_set(codec->priv_data, "aac_coder", "fast", 0);
  }
  check(avcodec_open2(codec.get(), encoder, nullptr), kProblem);
  return codec;
}

}  // namespace

TrackFormat choose_output(const TrackFormat& input, AudioCodec wish) {
  AudioFormat sound = sound_of(input);
  sound.channels = std::min(sound.channels, 2);
  switch (wish) {
    case AudioCodec::kPcma:
      return g711_format("PCMA", {8000, 1});
    case AudioCodec::kPcmu:
      return g711_format("PCMU", {8000, 1});
    case AudioCodec::kOpus:
      return opus_format(sound);
    case AudioCodec::kAuto:
      if (input.encoding == "PCMA" || input.encoding == "PCMU") {
        return g711_format(input.encoding, sound);
      }
      [[fallthrough]];
    default:
      return aac_format(sound);
  }
}

AudioEncoder::AudioEncoder(const TrackFormat& format, std::int64_t first_sample, UnitSink sink)
    : sound_(sound_of(format)),
      sink_(std::move(sink)),
      codec_(open_encoder(format)),
      frame_samples_(codec_->frame_size > 0
                         ? codec_->frame_size
                         : std::min(sound_.rate_hz / kPacketsPerSecond, 1200 / sound_.channels)),
      next_sample_(first_sample),
      floats_(float_frame(sound_)),
      converter_(media::frame_like(codec_->sample_fmt, sound_.rate_hz, codec_->ch_layout)),
      frame_(allocated(av_frame_alloc())),
      packet_(allocated(av_packet_alloc())) {
  floats_->nb_samples = frame_samples_;
}

double AudioEncoder::delay_s(const TrackFormat& format) {
  // AAC needs the frame, the overlap before it and one more to look ahead.
  return format.encoding == kAac ? 3.0 * kAacFrameSamples / format.clock_hz
                                 : 1.5 / kPacketsPerSecond;
}

void AudioEncoder::add(std::span<const float> samples) {
  pending_.append_range(samples);
  const int values = frame_samples_ * sound_.channels;
  auto next = pending_.begin();
  for (; pending_.end() - next >= values; next += values) {
    floats_->data[0] = reinterpret_cast<std::uint8_t*>(&*next);
    check(av_frame_ref(frame_.get(), &converter_.convert(floats_.get())), kProblem);
    frame_->pts = next_sample_;
    next_sample_ += frame_samples_;
    encode(frame_.get());
    av_frame_unref(frame_.get());
  }
  pending_.erase(pending_.begin(), next);
}

void AudioEncoder::finish() {
  if (!pending_.empty()) {
    add(std::vector<float>(frame_samples_ * sound_.channels - pending_.size()));
  }
  encode(nullptr);
}

void AudioEncoder::encode(const AVFrame* frame) {
  check(avcodec_send_frame(codec_.get(), frame), kProblem);
  while (media::has_output(avcodec_receive_packet(codec_.get(), packet_.get()), kProblem)) {
    // The encoder has already moved the time back by its priming.
    Unit unit{.track = kAudio, .time_s = static_cast<double>(packet_->pts) / sound_.rate_hz};
    const ByteView frame_bytes(packet_->data, packet_->size);
    if (codec_->codec_id == AV_CODEC_ID_AAC) {
      Bytes payload(4 + frame_bytes.size());
      write_big_endian(payload, 0, 4, 16 << 16 | frame_bytes.size() << 3);
      std::ranges::copy(frame_bytes, payload.begin() + 4);
      unit.add(payload, true);
    } else {
      unit.add(frame_bytes, false);
    }
    sink_(std::move(unit));
  }
}

}  // namespace speechprivacy::serve
