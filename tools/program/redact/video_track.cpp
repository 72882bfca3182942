#include "redact/video_track.h"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>

#include "media/captions.h"
#include "media/dv.h"

namespace speechprivacy::redact {
namespace {

// FLV and MP4 can give a decoder new parameters beside a packet. Muxers write only the first.
bool loses_new_parameters(const AVCodecParameters& first, const AVPacket& packet) {
  std::size_t size = 0;
  const std::uint8_t* data = av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
  const std::span fresh(data, size);
  if (fresh.empty() ||
      std::ranges::equal(fresh, std::span(first.extradata, first.extradata_size))) {
    return false;
  }
  // Some encoders repeat them in the packet. In H.264's, the first set follows its length.
  constexpr std::size_t kFirstSet = 8;
  if (first.codec_id != AV_CODEC_ID_H264 || size <= kFirstSet) {
    return true;
  }
  const std::size_t length = fresh[kFirstSet - 2] << 8 | fresh[kFirstSet - 1];
  const std::span set = fresh.subspan(kFirstSet, std::min(length, size - kFirstSet));
  return std::ranges::search(std::span(packet.data, packet.size), set).empty();
}

}  // namespace

VideoTrack::VideoTrack(const media::Input& input, AVStream& source, media::Output& output)
    : source_(source),
      output_(output),
      stream_(output.add_stream()),
      start_(av_rescale_q(input.start_us(), media::kMicroseconds, source.time_base)),
      origin_(
          output.container().times_audio
              ? 0
              : av_rescale_q(input.first_decoded_us(), media::kMicroseconds, source.time_base)) {
  const AVCodecParameters& parameters = *source.codecpar;
  if (!output.container().holds(parameters.codec_id)) {
    throw std::runtime_error(std::string(avcodec_get_name(parameters.codec_id)) +
                             " video does not fit the output's container (" +
                             output.container().muxer + "); write .mkv");
  }
  media::check(avcodec_parameters_copy(stream_.codecpar, &parameters), "cannot copy the video");
  // Apple's players go by the tag, so it stays wherever it means the same.
  const AVCodecTag* const* tags = output.format().oformat->codec_tag;
  if (tags == nullptr || av_codec_get_id(tags, parameters.codec_tag) != parameters.codec_id) {
    stream_.codecpar->codec_tag = 0;
  }
  // AVI's usual tag promises start codes, which H.264 from MP4 or Matroska does not have.
  if (!output.container().times_audio && parameters.codec_id == AV_CODEC_ID_H264 &&
      parameters.extradata_size > 0 && parameters.extradata[0] == 1) {
    stream_.codecpar->codec_tag = MKTAG('a', 'v', 'c', '1');
  }
  const AVRational frame_rate = av_guess_frame_rate(&input.format(), &source, nullptr);
  if (frame_rate.num > 0 && frame_rate.den > 0) {
    usual_duration_ =
        std::max<std::int64_t>(av_rescale_q(1, av_inv_q(frame_rate), source.time_base), 1);
  }
  // AVI writes a chunk for every tick, so its ticks have to be frames.
  const bool ticks_are_frames = !output.container().times_audio && !input.is_one_of("avi");
  stream_.time_base =
      ticks_are_frames && frame_rate.num > 0 ? av_inv_q(frame_rate) : source.time_base;
  stream_.avg_frame_rate = source.avg_frame_rate;
  stream_.sample_aspect_ratio = source.sample_aspect_ratio;
  stream_.codecpar->sample_aspect_ratio = source.sample_aspect_ratio.num != 0
                                              ? source.sample_aspect_ratio
                                              : parameters.sample_aspect_ratio;
  for (const AVPacketSideData& side : std::span(source.side_data, source.nb_side_data)) {
    std::copy_n(side.data, side.size,
                media::allocated(av_stream_new_side_data(&stream_, side.type, side.size)));
  }
}

void VideoTrack::process(AVPacket& packet) {
  if (loses_new_parameters(*source_.codecpar, packet)) {
    throw std::runtime_error(
        "video track " + std::to_string(source_.index) +
        " changes its encoding in the middle of the file, and the rest would not play");
  }
  blank_words(packet);
  // Matroska leaves out the first decoding times, and AVI the presentation times.
  if (packet.dts == AV_NOPTS_VALUE && next_dts_ != AV_NOPTS_VALUE) {
    packet.dts = next_dts_;
  } else if (packet.dts == AV_NOPTS_VALUE) {
    packet.dts = (packet.pts == AV_NOPTS_VALUE ? start_ : packet.pts) -
                 source_.codecpar->video_delay * usual_duration_;
  }
  packet.duration = packet.duration > 0 ? packet.duration : usual_duration_;
  const AVCodecParameters& parameters = *source_.codecpar;
  if (next_dts_ == AV_NOPTS_VALUE && packet.pts == AV_NOPTS_VALUE && parameters.video_delay > 0 &&
      media::DisplayOrder::knows(parameters.codec_id)) {
    display_order_.emplace(parameters, parameters.video_delay * usual_duration_);
  }
  next_dts_ = packet.dts + packet.duration;
  if (display_order_) {
    display_order_->push(packet);
    write_settled(false);
  } else {
    write(packet);
  }
}

void VideoTrack::blank_words(AVPacket& packet) {
  const AVCodecID codec = source_.codecpar->codec_id;
  if (codec == AV_CODEC_ID_DVVIDEO) {
    media::blank_dv_sound(packet);
    blanked_ = "sound and closed captions";
  } else if (media::blank_captions(packet, codec)) {
    blanked_ = "closed captions";
  }
}

void VideoTrack::write_settled(bool stream_ended) {
  while (const media::Packet packet =
             display_order_ ? display_order_->pop(stream_ended) : nullptr) {
    write(*packet);
  }
}

void VideoTrack::write(AVPacket& packet) {
  packet.pts = packet.pts == AV_NOPTS_VALUE ? packet.dts : packet.pts;
  packet.pts -= origin_;
  packet.dts -= origin_;
  const bool hidden = (packet.flags & AV_PKT_FLAG_DISCARD) != 0;
  if (hidden && has_shown_) {
    hidden_.emplace_back(media::allocated(av_packet_clone(&packet)));
    return;
  }
  has_shown_ |= !hidden;
  for (const media::Packet& needed : hidden_) {
    output_.write(*needed, source_.time_base, stream_);
  }
  hidden_.clear();
  output_.write(packet, source_.time_base, stream_);
}

}  // namespace speechprivacy::redact
