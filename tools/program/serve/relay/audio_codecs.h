#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "media/converter.h"
#include "serve/config/config.h"
#include "serve/relay/unit.h"
#include "serve/rtsp/sdp.h"

// Audio between RTP and samples. Failures throw std::runtime_error with the cause.
namespace speechprivacy::serve {

// The rate and channels of the sound, which for some codecs are not those of RTP.
AudioFormat sound_of(const TrackFormat& format);

// An empty frame that describes interleaved floats.
media::AudioFrame float_frame(const AudioFormat& format);

// Bits per sample, or 0 unless `encoding` is G.726.
int g726_bits(const std::string& encoding);
bool is_big_endian_g726(const std::string& encoding, G726Order order);

class AudioDecoder {
 public:
  using Sink = std::function<void(const AVFrame&)>;

  AudioDecoder(const TrackFormat& format, G726Order order);

  // About how much sound the camera gathers before it sends a packet.
  double packet_s() const;

  void decode(const RtpPacket& packet, const Sink& sink);

 private:
  enum class Framing { kPlain, kAccessUnits, kLatm, kMpeg };

  void configure_aac(const TrackFormat& format);
  void split_access_units(ByteView payload, const Sink& sink);
  void split_latm(const RtpPacket& packet, const Sink& sink);
  void split_mpeg(ByteView payload, const Sink& sink);
  void gather(ByteView fragment);
  void decode_frame(ByteView bytes, const Sink& sink);

  Framing framing_ = Framing::kPlain;
  int size_bits_ = 0;
  int first_index_bits_ = 0;
  int later_index_bits_ = 0;
  Bytes fragments_;
  media::Codec codec_;
  std::unique_ptr<AVCodecParserContext, decltype(&av_parser_close)> parser_{nullptr,
                                                                            av_parser_close};
  media::Codec parsed_;
  media::Packet packet_;
  media::AudioFrame frame_;
  bool holds_rest_of_packet_ = false;
};

// What viewers get from a camera that sends `input`.
TrackFormat choose_output(const TrackFormat& input, AudioCodec wish);

// Encodes a run of samples without gaps, for a format from `choose_output`.
class AudioEncoder {
 public:
  AudioEncoder(const TrackFormat& format, std::int64_t first_sample, UnitSink sink);

  // How long after its own time a packet can be made.
  static double delay_s(const TrackFormat& format);

  void add(std::span<const float> samples);
  void finish();

 private:
  void encode(const AVFrame* frame);

  AudioFormat sound_;
  UnitSink sink_;
  media::Codec codec_;
  int frame_samples_;
  std::int64_t next_sample_;
  std::vector<float> pending_;
  media::AudioFrame floats_;
  media::Converter converter_;
  media::AudioFrame frame_;
  media::Packet packet_;
};

}  // namespace speechprivacy::serve
