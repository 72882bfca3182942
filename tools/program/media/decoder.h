#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "media/converter.h"
#include "media/libav.h"
#include "speechprivacy/stream/format.h"

namespace speechprivacy::media {

// Decodes one audio track to interleaved floats in one format that the library accepts.
// Throws std::runtime_error, naming the track, if any of it cannot be decoded.
class Decoder {
 public:
  // Gets samples, and the time of the first in microseconds if the file gives it.
  using Sink = std::function<void(std::span<const float>, std::optional<std::int64_t>)>;

  explicit Decoder(const AVStream& stream);

  AudioFormat format() const {
    return {converter_.target().sample_rate, converter_.target().ch_layout.nb_channels};
  }

  // Null ends the track.
  void decode(AVPacket* packet, const Sink& sink);

 private:
  void deliver(const AVFrame* frame, const Sink& sink);

  std::string problem_;
  std::string damage_;
  Codec codec_;
  AudioFrame frame_;
  Converter converter_;
};

}  // namespace speechprivacy::media
