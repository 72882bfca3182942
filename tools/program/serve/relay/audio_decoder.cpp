#include <sodium.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "serve/relay/audio_codecs.h"

namespace speechprivacy::serve {
namespace {

using media::allocated;
using media::check;

constexpr const char* kDamaged = "its packets cannot be decoded";
constexpr std::size_t kLargestFrameBytes = 16 << 10;

class BitReader {
 public:
  explicit BitReader(ByteView bytes) : bytes_(bytes) {}

  std::size_t position() const { return position_; }
  std::size_t left() const { return 8 * bytes_.size() - position_; }

  std::uint32_t read(std::size_t count) {
    if (count > left()) {
      throw std::runtime_error(kDamaged);
    }
    std::uint32_t value = 0;
    for (; count > 0; --count, ++position_) {
      value = value << 1 | (bytes_[position_ / 8] >> (7 - position_ % 8) & 1);
    }
    return value;
  }

 private:
  ByteView bytes_;
  std::size_t position_ = 0;
};

Bytes from_hex(const std::string& text) {
  Bytes bytes(text.size() / 2);
  const bool valid =
      !bytes.empty() && sodium_hex2bin(bytes.data(), bytes.size(), text.data(), 2 * bytes.size(),
                                       nullptr, nullptr, nullptr) == 0;
  return valid ? bytes : Bytes();
}

int number_in(const TrackFormat& format, const char* name) {
  return std::atoi(format.parameter(name).substr(0, 6).c_str());
}

AVCodecID codec_of(const std::string& encoding, G726Order order) {
  if (g726_bits(encoding) > 0) {
    return is_big_endian_g726(encoding, order) ? AV_CODEC_ID_ADPCM_G726 : AV_CODEC_ID_ADPCM_G726LE;
  }
  const std::map<std::string, AVCodecID> codecs{
      {"PCMA", AV_CODEC_ID_PCM_ALAW},   {"PCMU", AV_CODEC_ID_PCM_MULAW},
      {"G722", AV_CODEC_ID_ADPCM_G722}, {"L16", AV_CODEC_ID_PCM_S16BE},
      {"MPA", AV_CODEC_ID_MP3},         {"MPEG4-GENERIC", AV_CODEC_ID_AAC},
      {"MP4A-LATM", AV_CODEC_ID_AAC},   {"OPUS", AV_CODEC_ID_OPUS}};
  if (!codecs.contains(encoding)) {
    throw std::runtime_error("there is no decoder for it");
  }
  return codecs.at(encoding);
}

}  // namespace

int g726_bits(const std::string& encoding) {
  for (const int bits : {2, 3, 4, 5}) {
    const std::string name = "G726-" + std::to_string(8 * bits);
    if (encoding == name || encoding == "AAL2-" + name) {
      return bits;
    }
  }
  return encoding == "G726" ? 4 : 0;
}

bool is_big_endian_g726(const std::string& encoding, G726Order order) {
  return order == G726Order::kAsAnnounced ? encoding.starts_with("AAL2") : order == G726Order::kBig;
}

AudioFormat sound_of(const TrackFormat& format) {
  if (format.encoding == "G722") {
    return {16000, 1};
  }
  // Only its frames tell, and viewers need the format before the first of those.
  if (format.encoding == "MPA") {
    return {32000, 1};
  }
  if (format.encoding == "OPUS") {
    const int rate_hz = number_in(format, "sprop-maxcapturerate");
    return {rate_hz >= kMinRateHz ? std::min(rate_hz, 48000) : 48000,
            number_in(format, "sprop-stereo") == 1 ? 2 : 1};
  }
  return {format.clock_hz, format.channels};
}

media::AudioFrame float_frame(const AudioFormat& format) {
  AVChannelLayout layout;
  av_channel_layout_default(&layout, format.channels);
  return media::frame_like(AV_SAMPLE_FMT_FLT, format.rate_hz, layout);
}

AudioDecoder::AudioDecoder(const TrackFormat& format, G726Order order)
    : packet_(allocated(av_packet_alloc())), frame_(allocated(av_frame_alloc())) {
  const AVCodecID id = codec_of(format.encoding, order);
  const AudioFormat sound = sound_of(format);
  checked(sound);
  codec_.reset(allocated(avcodec_alloc_context3(avcodec_find_decoder(id))));
  codec_->sample_rate = sound.rate_hz;
  av_channel_layout_default(&codec_->ch_layout, sound.channels);
  codec_->bits_per_coded_sample = g726_bits(format.encoding);
  if (id == AV_CODEC_ID_AAC) {
    configure_aac(format);
  } else if (id == AV_CODEC_ID_MP3) {
    framing_ = Framing::kMpeg;
    parser_.reset(allocated(av_parser_init(id)));
    parsed_.reset(allocated(avcodec_alloc_context3(codec_->codec)));
  } else if (id == AV_CODEC_ID_ADPCM_G722) {
    codec_->bits_per_coded_sample = 8;
  }
  check(avcodec_open2(codec_.get(), nullptr, nullptr), "its parameters are wrong");
}

void AudioDecoder::configure_aac(const TrackFormat& format) {
  Bytes config = from_hex(format.parameter("config"));
  if (config.size() < 2) {
    throw std::runtime_error("the camera does not give AAC's config parameter");
  }
  if (format.encoding == "MP4A-LATM") {
    framing_ = Framing::kLatm;
    // In a StreamMuxConfig of one layer, the decoder's own starts at bit 15 (RFC 6416).
    BitReader bits(config);
    bits.read(15);
    Bytes own;
    while (bits.left() >= 8) {
      own.push_back(bits.read(8));
    }
    config = own;
  } else {
    framing_ = Framing::kAccessUnits;
    size_bits_ = number_in(format, "sizelength");
    first_index_bits_ = number_in(format, "indexlength");
    later_index_bits_ = number_in(format, "indexdeltalength");
    if (size_bits_ < 1 || size_bits_ > 16) {
      throw std::runtime_error("the camera does not give AAC's sizelength parameter");
    }
  }
  codec_->extradata = static_cast<std::uint8_t*>(
      allocated(av_mallocz(config.size() + AV_INPUT_BUFFER_PADDING_SIZE)));
  codec_->extradata_size = static_cast<int>(config.size());
  std::ranges::copy(config, codec_->extradata);
}

double AudioDecoder::packet_s() const {
  constexpr double kUsualS = 0.04;
  return framing_ == Framing::kPlain ? kUsualS : 1152.0 / std::max(codec_->sample_rate, kMinRateHz);
}

void AudioDecoder::decode(const RtpPacket& packet, const Sink& sink) {
  if (packet.lost > 0) {
    fragments_.clear();
  }
  switch (framing_) {
    case Framing::kAccessUnits:
      return split_access_units(packet.payload, sink);
    case Framing::kLatm:
      return split_latm(packet, sink);
    case Framing::kMpeg:
      return split_mpeg(packet.payload, sink);
    default:
      return decode_frame(packet.payload, sink);
  }
}

void AudioDecoder::gather(ByteView fragment) {
  if (fragments_.size() > kLargestFrameBytes) {
    fragments_.clear();
    throw std::runtime_error(kDamaged);
  }
  fragments_.append_range(fragment);
}

// RFC 3640: the sizes of some frames, then the frames, or one piece of a frame.
void AudioDecoder::split_access_units(ByteView payload, const Sink& sink) {
  BitReader headers(payload);
  const std::size_t headers_end = 16 + headers.read(16);
  ByteView rest = payload.subspan(std::min(payload.size(), (headers_end + 7) / 8));
  for (int index_bits = first_index_bits_; headers.position() < headers_end;
       index_bits = later_index_bits_) {
    const std::size_t size = headers.read(size_bits_);
    headers.read(index_bits);
    const ByteView piece = rest.first(std::min(size, rest.size()));
    rest = rest.subspan(piece.size());
    gather(piece);
    if (fragments_.size() >= size) {
      decode_frame(std::exchange(fragments_, {}), sink);
    }
  }
}

// RFC 6416: each frame follows its length, which is a sum of bytes.
void AudioDecoder::split_latm(const RtpPacket& packet, const Sink& sink) {
  gather(packet.payload);
  const Bytes whole = packet.marker ? std::exchange(fragments_, {}) : Bytes();
  for (ByteView rest = whole; !rest.empty();) {
    BitReader lengths(rest);
    std::size_t size = 0;
    for (std::uint32_t part = 255; part == 255; size += part) {
      part = lengths.read(8);
    }
    rest = rest.subspan(lengths.position() / 8);
    size = std::min(size, rest.size());
    decode_frame(rest.first(size), sink);
    rest = rest.subspan(size);
  }
}

// RFC 2250: four bytes, then frames or a piece of one.
void AudioDecoder::split_mpeg(ByteView payload, const Sink& sink) {
  Bytes padded(payload.begin() + std::min<std::ptrdiff_t>(4, std::ssize(payload)), payload.end());
  const int size = static_cast<int>(padded.size());
  padded.resize(size + AV_INPUT_BUFFER_PADDING_SIZE);
  for (int used = 0; used < size;) {
    std::uint8_t* frame = nullptr;
    int frame_size = 0;
    used += av_parser_parse2(parser_.get(), parsed_.get(), &frame, &frame_size, &padded[used],
                             size - used, AV_NOPTS_VALUE, AV_NOPTS_VALUE, 0);
    decode_frame(ByteView(frame, frame_size), sink);
  }
}

void AudioDecoder::decode_frame(ByteView bytes, const Sink& sink) {
  if (bytes.empty()) {
    return;
  }
  av_packet_unref(packet_.get());
  check(av_new_packet(packet_.get(), static_cast<int>(bytes.size())), kDamaged);
  std::ranges::copy(bytes, packet_->data);
  // After any exception, what is left of a packet would make the decoder refuse all that follow.
  if (std::exchange(holds_rest_of_packet_, true)) {
    avcodec_flush_buffers(codec_.get());
  }
  int result = avcodec_send_packet(codec_.get(), packet_.get());
  while (result >= 0 && (result = avcodec_receive_frame(codec_.get(), frame_.get())) >= 0) {
    checked({frame_->sample_rate, frame_->ch_layout.nb_channels});
    sink(*frame_);
  }
  if (result != AVERROR(EAGAIN)) {
    throw std::runtime_error(kDamaged);
  }
  holds_rest_of_packet_ = false;
}

}  // namespace speechprivacy::serve
