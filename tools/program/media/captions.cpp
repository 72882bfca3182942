#include "media/captions.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace speechprivacy::media {
namespace {

using namespace std::string_view_literals;

// In an SEI message, and in MPEG-2 user data.
constexpr std::array kSignatures{"\xB5\x00\x31GA94\x03"sv, "\x00\x01\xB2GA94\x03"sv};
// Marked as not valid. Without zero bytes, it cannot be mistaken for a start code.
constexpr std::array<std::uint8_t, 3> kPadding{0xFA, 0x80, 0x80};

}  // namespace

bool blank_captions(AVPacket& packet) {
  const auto size = static_cast<std::size_t>(packet.size);
  bool found = false;
  for (const std::string_view signature : kSignatures) {
    for (std::size_t next = 0; next < size;) {
      const void* match =
          memmem(packet.data + next, size - next, signature.data(), signature.size());
      if (match == nullptr) {
        break;
      }
      // A count and a reserved byte come before the captions' triples.
      next = static_cast<const std::uint8_t*>(match) - packet.data + signature.size() + 2;
      check(av_packet_make_writable(&packet), "cannot copy the video");
      for (int left = next <= size ? packet.data[next - 2] & 0x1F : 0;
           left > 0 && next + kPadding.size() <= size; --left) {
        std::ranges::copy(kPadding, packet.data + next);
        next += kPadding.size();
      }
      found = true;
    }
  }
  return found;
}

}  // namespace speechprivacy::media
