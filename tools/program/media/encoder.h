#pragma once

extern "C" {
#include <libavutil/audio_fifo.h>
}

#include <cstdint>
#include <functional>
#include <span>

#include "media/converter.h"
#include "media/libav.h"
#include "media/output.h"
#include "speechprivacy/stream/format.h"

namespace speechprivacy::media {

// Encodes interleaved floats into a new track, as like `source` as the container allows.
class Encoder {
 public:
  // Gives the time in microseconds of the sample at a position.
  using Clock = std::function<std::int64_t(std::int64_t)>;

  Encoder(const AVStream& source, const AudioFormat& format, Output& output, Clock clock);

  AVStream& stream() const { return stream_; }

  // An encoder starts with some samples of its own. Where the container cannot hide them, this
  // lets them take the place of as many samples of the audio, so that the rest is not late.
  void absorb_priming() { to_skip_ = codec_->initial_padding; }

  void encode(std::span<const float> samples);
  void finish();

 private:
  void buffer(const AVFrame* samples);
  void encode_buffered(int samples);
  void send(const AVFrame* frame);

  Output& output_;
  Clock clock_;
  Codec codec_;
  AVStream& stream_;
  AudioFrame floats_;
  Converter converter_;
  std::unique_ptr<AVAudioFifo, decltype(&av_audio_fifo_free)> fifo_;
  AudioFrame frame_;
  Packet packet_;
  int to_skip_ = 0;
  // At the encoder's rate.
  std::int64_t position_ = 0;
};

}  // namespace speechprivacy::media
