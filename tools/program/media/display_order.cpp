#include "media/display_order.h"

#include <algorithm>

namespace speechprivacy::media {
namespace {

// Neither standard lets more pictures than this come before another and be shown after it.
constexpr std::size_t kMostReordered = 16;

}  // namespace

DisplayOrder::DisplayOrder(const AVCodecParameters& parameters, std::int64_t delay)
    : codec_(allocated(avcodec_alloc_context3(nullptr))),
      parser_(allocated(av_parser_init(parameters.codec_id)), av_parser_close),
      delay_(delay) {
  check(avcodec_parameters_to_context(codec_.get(), &parameters), "cannot read the video's order");
  parser_->flags |= PARSER_FLAG_COMPLETE_FRAMES;
}

void DisplayOrder::push(AVPacket& packet) {
  std::uint8_t* data = nullptr;
  int size = 0;
  av_parser_parse2(parser_.get(), codec_.get(), &data, &size, packet.data, packet.size,
                   AV_NOPTS_VALUE, AV_NOPTS_VALUE, -1);
  key_frames_ += parser_->key_frame == 1 && parser_->output_picture_number == 0 ? 1 : 0;
  free_times_.push_back(packet.dts + delay_);
  held_.push_back(
      {Packet(allocated(av_packet_alloc())), {key_frames_, parser_->output_picture_number}});
  av_packet_move_ref(held_.back().packet.get(), &packet);
  held_.back().packet->pts = AV_NOPTS_VALUE;
}

Packet DisplayOrder::pop(bool stream_ended) {
  const auto is_timed = [](const Held& held) { return held.packet->pts != AV_NOPTS_VALUE; };
  for (; free_times_.size() > (stream_ended ? 0 : kMostReordered); free_times_.pop_front()) {
    const auto shown_next = std::ranges::min_element(
        held_, {}, [&](const Held& held) { return std::pair(is_timed(held), held.place); });
    shown_next->packet->pts = free_times_.front();
  }
  if (held_.empty() || !is_timed(held_.front())) {
    return nullptr;
  }
  Packet next = std::move(held_.front().packet);
  held_.pop_front();
  return next;
}

}  // namespace speechprivacy::media
