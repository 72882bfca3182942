#include "media/encoder.h"

extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <format>
#include <numeric>
#include <utility>

namespace speechprivacy::media {
namespace {

constexpr const char* kCannotEncode = "cannot encode the audio";

// The source's own, if the encoder takes it; else the lowest above it; else the highest.
int rate_for(const AVCodec& encoder, int wanted_hz) {
  int best_hz = encoder.supported_samplerates == nullptr ? wanted_hz : 0;
  for (const int* hz = encoder.supported_samplerates; hz != nullptr && *hz != 0; ++hz) {
    if (best_hz < wanted_hz ? *hz > best_hz : *hz >= wanted_hz && *hz < best_hz) {
      best_hz = *hz;
    }
  }
  return best_hz;
}

// The narrowest that is as wide as the source's, or else the widest.
AVSampleFormat sample_format_for(const AVCodec& encoder, const AVCodecParameters& source) {
  const int wanted = av_get_bytes_per_sample(static_cast<AVSampleFormat>(source.format));
  AVSampleFormat best = encoder.sample_fmts[0];
  for (const AVSampleFormat* format = encoder.sample_fmts; *format != AV_SAMPLE_FMT_NONE;
       ++format) {
    const int width = av_get_bytes_per_sample(best);
    best = width < wanted && av_get_bytes_per_sample(*format) > width ? *format : best;
  }
  return best;
}

AVChannelLayout layout_for(AVCodecID id, const AVCodecParameters& source) {
  if (id == source.codec_id && source.ch_layout.order == AV_CHANNEL_ORDER_NATIVE) {
    return source.ch_layout;
  }
  const int channels = source.ch_layout.nb_channels;
  AVChannelLayout layout{};
  av_channel_layout_default(&layout, channels);
  // These defaults take one microphone for a subwoofer, of which AAC and AC-3 keep only the bass.
  const auto subwoofer_in = [](const AVChannelLayout& of) {
    return av_channel_layout_index_from_channel(&of, AV_CHAN_LOW_FREQUENCY);
  };
  if (subwoofer_in(layout) != subwoofer_in(source.ch_layout)) {
    if (channels == 3) {
      av_channel_layout_from_mask(&layout, AV_CH_LAYOUT_SURROUND);
    } else if (id == AV_CODEC_ID_AAC && (channels == 6 || channels == 8)) {
      av_channel_layout_from_mask(&layout,
                                  channels == 6 ? AV_CH_LAYOUT_6POINT0 : AV_CH_LAYOUT_OCTAGONAL);
    }
  }
  // Opus has no other layout for four.
  if (id == AV_CODEC_ID_OPUS && channels == 4) {
    av_channel_layout_from_mask(&layout, AV_CH_LAYOUT_QUAD);
  }
  return layout;
}

// Null if the encoder is missing or refuses this audio. A `bit_rate` of 0 leaves the choice to it.
Codec try_encoder(AVCodecID id, std::int64_t bit_rate, const AVCodecParameters& source,
                  const Output& output) {
  const AVCodec* encoder = avcodec_find_encoder(id);
  if (encoder == nullptr || !output.container().holds(id)) {
    return nullptr;
  }
  Codec codec(allocated(avcodec_alloc_context3(encoder)));
  codec->sample_rate = rate_for(*encoder, source.sample_rate);
  codec->time_base = {1, codec->sample_rate};
  codec->sample_fmt = sample_format_for(*encoder, source);
  codec->ch_layout = layout_for(id, source);
  codec->bit_rate = bit_rate > 0 ? bit_rate : codec->bit_rate;
  // With two bits for each value, AAC's slow search for the best use of them gains nothing.
  if (id == AV_CODEC_ID_AAC &&
      codec->bit_rate >= 2LL * codec->sample_rate * codec->ch_layout.nb_channels) {
    av_opt_set(codec.get(), "aac_coder", "fast", AV_OPT_SEARCH_CHILDREN);
  }
  if ((output.format().oformat->flags & AVFMT_GLOBALHEADER) != 0) {
    codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  }
  return avcodec_open2(codec.get(), encoder, nullptr) < 0 ? nullptr : std::move(codec);
}

Codec open_encoder(const AVStream& stream, const Output& output) {
  const AVCodecParameters& source = *stream.codecpar;
  // FFmpeg's AAC encoder needs more bits than many that recorders use: 1.5 for each value.
  const std::int64_t least_for_aac =
      std::int64_t{source.sample_rate} * source.ch_layout.nb_channels * 3 / 2;
  const bool starved = source.codec_id == AV_CODEC_ID_AAC && source.bit_rate > 0 &&
                       source.profile != FF_PROFILE_AAC_LOW;
  const std::int64_t bit_rate =
      starved ? std::max(source.bit_rate, least_for_aac) : source.bit_rate;
  for (const auto& [id, rate] : {std::pair<AVCodecID, std::int64_t>{source.codec_id, bit_rate},
                                 {source.codec_id, 0},
                                 {output.container().fallback_codec, 0}}) {
    if (Codec codec = try_encoder(id, rate, source, output)) {
      return codec;
    }
  }
  throw std::runtime_error(std::format("audio track {} does not fit the output's container ({})",
                                       stream.index, output.container().muxer));
}

}  // namespace

Encoder::Encoder(const AVStream& source, const AudioFormat& format, Output& output, Clock clock)
    : output_(output),
      clock_(std::move(clock)),
      codec_(open_encoder(source, output)),
      stream_(output.add_stream()),
      floats_(frame_like(AV_SAMPLE_FMT_FLT, format.rate_hz, codec_->ch_layout)),
      converter_(frame_like(codec_->sample_fmt, codec_->sample_rate, codec_->ch_layout)),
      fifo_(allocated(av_audio_fifo_alloc(codec_->sample_fmt, format.channels, 1)),
            av_audio_fifo_free),
      frame_(frame_like(codec_->sample_fmt, codec_->sample_rate, codec_->ch_layout)),
      packet_(allocated(av_packet_alloc())) {
  check(avcodec_parameters_from_context(stream_.codecpar, codec_.get()), kCannotEncode);
  stream_.time_base = codec_->time_base;
  // G.726 is a plain run of bits. Described as frames, it gets an AVI header with a false rate.
  if (codec_->codec_id == AV_CODEC_ID_ADPCM_G726) {
    stream_.codecpar->frame_size = 0;
    stream_.codecpar->block_align =
        codec_->bits_per_coded_sample / std::gcd(codec_->bits_per_coded_sample, 8);
  }
  // Uncompressed audio has no frames. Short ones keep its timestamps true around a gap.
  const int free_size = output.container().holds_video ? codec_->sample_rate / 50 : 4096;
  frame_->nb_samples = codec_->frame_size > 0 ? codec_->frame_size : free_size;
  check(av_frame_get_buffer(frame_.get(), 0), kCannotEncode);
}

void Encoder::encode(std::span<const float> samples) {
  if (!samples.empty()) {
    // The converter only reads it.
    floats_->data[0] = reinterpret_cast<std::uint8_t*>(const_cast<float*>(samples.data()));
    floats_->nb_samples = static_cast<int>(samples.size()) / floats_->ch_layout.nb_channels;
    buffer(floats_.get());
  }
}

void Encoder::finish() {
  buffer(nullptr);
  if (const int rest = av_audio_fifo_size(fifo_.get()); rest > 0) {
    encode_buffered(rest);
  }
  send(nullptr);
}

void Encoder::buffer(const AVFrame* samples) {
  const AVFrame& converted = converter_.convert(samples);
  if (converted.nb_samples > 0) {
    check(av_audio_fifo_write(fifo_.get(), reinterpret_cast<void**>(converted.extended_data),
                              converted.nb_samples),
          kCannotEncode);
  }
  const int skipped = std::min(to_skip_, av_audio_fifo_size(fifo_.get()));
  av_audio_fifo_drain(fifo_.get(), skipped);
  to_skip_ -= skipped;
  position_ += skipped;
  while (av_audio_fifo_size(fifo_.get()) >= frame_->nb_samples) {
    encode_buffered(frame_->nb_samples);
  }
}

void Encoder::encode_buffered(int samples) {
  check(av_frame_make_writable(frame_.get()), kCannotEncode);
  frame_->nb_samples =
      av_audio_fifo_read(fifo_.get(), reinterpret_cast<void**>(frame_->extended_data), samples);
  const std::int64_t time_us =
      clock_(av_rescale(position_, floats_->sample_rate, codec_->sample_rate));
  frame_->pts = av_rescale_q(time_us, kMicroseconds, codec_->time_base);
  position_ += samples;
  send(frame_.get());
}

void Encoder::send(const AVFrame* frame) {
  check(avcodec_send_frame(codec_.get(), frame), kCannotEncode);
  while (has_output(avcodec_receive_packet(codec_.get(), packet_.get()), kCannotEncode)) {
    // Matroska stores Opus with its priming counted in, which this FFmpeg leaves to its caller.
    if (LIBAVFORMAT_VERSION_MAJOR < 60 && codec_->codec_id == AV_CODEC_ID_OPUS &&
        av_match_name(output_.container().muxer, "matroska,webm") != 0) {
      packet_->pts += codec_->initial_padding;
      packet_->dts += codec_->initial_padding;
    }
    output_.write(*packet_, codec_->time_base, stream_);
  }
}

}  // namespace speechprivacy::media
