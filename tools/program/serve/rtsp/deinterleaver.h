#pragma once

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

#include "serve/rtsp/rtp.h"

namespace speechprivacy::serve {

inline constexpr std::size_t kFrameHeaderBytes = 4;

// Splits what a playing RTSP connection sends into packets and messages (RFC 2326, 10.12).
// GStreamer's parser takes three system calls for each packet; this takes one for many.
class Deinterleaver {
 public:
  std::span<std::uint8_t> room() { return std::span(buffer_).subspan(filled_); }

  // Takes `count` bytes that were read into `room()`. Calls `on_packet(channel, bytes)`, and
  // `on_message(headers)`. Throws std::runtime_error for bytes that are neither.
  template <class OnPacket, class OnMessage>
  void consume(std::size_t count, OnPacket&& on_packet, OnMessage&& on_message) {
    ByteView rest = ByteView(buffer_).first(filled_ + count);
    while (rest.size() >= kFrameHeaderBytes) {
      const std::string_view text(reinterpret_cast<const char*>(rest.data()), rest.size());
      const std::size_t size =
          text[0] == '$' ? kFrameHeaderBytes + read_big_endian(rest, 2, 2) : message_size(text);
      if (size > rest.size()) {
        break;
      }
      if (text[0] == '$') {
        on_packet(rest[1], rest.subspan(kFrameHeaderBytes, size - kFrameHeaderBytes));
      } else {
        on_message(text.substr(0, size));
      }
      rest = rest.subspan(size);
    }
    if (rest.size() == buffer_.size()) {
      throw std::runtime_error(kGarbage);
    }
    filled_ = std::shift_left(buffer_.data(), buffer_.data() + filled_ + count,
                              rest.data() - buffer_.data()) -
              buffer_.data();
  }

 private:
  static constexpr const char* kGarbage = "the camera sent bytes that are neither RTSP nor RTP";

  // More than there is, if the message is not complete.
  static std::size_t message_size(std::string_view text) {
    if (text[0] == '\r' || text[0] == '\n') {
      return 1;
    }
    if (text[0] < 'A' || text[0] > 'Z') {
      throw std::runtime_error(kGarbage);
    }
    const std::size_t end = text.find("\r\n\r\n");
    if (end == std::string_view::npos) {
      return end;
    }
    std::string headers(text.substr(0, end));
    std::ranges::transform(headers, headers.begin(),
                           [](unsigned char c) { return std::tolower(c); });
    constexpr std::string_view kField = "\ncontent-length:";
    const std::size_t field = headers.find(kField);
    const long body =
        field == std::string::npos ? 0 : std::strtol(&headers[field + kField.size()], nullptr, 10);
    return end + 4 + std::max(body, 0L);
  }

  Bytes buffer_ = Bytes(128 << 10);
  std::size_t filled_ = 0;
};

}  // namespace speechprivacy::serve
