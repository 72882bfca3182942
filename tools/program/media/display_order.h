#pragma once

#include <cstdint>
#include <deque>
#include <utility>

#include "media/libav.h"

namespace speechprivacy::media {

// Gives presentation times to H.264 and H.265 packets from a container that has none, such as AVI,
// by the picture order that the stream itself holds.
class DisplayOrder {
 public:
  static bool knows(AVCodecID codec) {
    return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC;
  }

  // The first picture is shown `delay` after the first packet is decoded.
  DisplayOrder(const AVCodecParameters& parameters, std::int64_t delay);

  // Takes the content of the next packet, which has a decoding time.
  void push(AVPacket& packet);

  // The next packet in decoding order, or null until later ones have settled its place.
  Packet pop(bool stream_ended);

 private:
  struct Held {
    Packet packet;
    // Picture numbers start again at some key frames, so the count of those comes first.
    std::pair<std::int64_t, int> place;
  };

  Codec codec_;
  std::unique_ptr<AVCodecParserContext, decltype(&av_parser_close)> parser_;
  std::int64_t delay_;
  std::int64_t key_frames_ = 0;
  std::deque<Held> held_;
  std::deque<std::int64_t> free_times_;
};

}  // namespace speechprivacy::media
