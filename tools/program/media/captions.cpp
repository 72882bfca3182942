#include "media/captions.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace speechprivacy::media {
namespace {

using namespace std::string_view_literals;

// In an SEI message, and in MPEG-2 user data.
constexpr std::array kAtscSignatures{"\xB5\x00\x31GA94\x03"sv, "\x00\x01\xB2GA94\x03"sv};
// Marked as not valid. Without zero bytes, it cannot be mistaken for a start code.
constexpr std::array<std::uint8_t, 3> kPadding{0xFA, 0x80, 0x80};

constexpr std::string_view kStartCode = "\x00\x00\x01"sv;
constexpr std::string_view kUserDataStart = "\x00\x00\x01\xB2"sv;
// Of DVDs, and of SCTE 20 in both its editions.
constexpr std::array kUserDataSignatures{"CC\x01\xF8"sv, "\x03\x01"sv, "\x03\x81"sv};

// Calls `visit` with the rest of the packet after each `signature`. It may change those bytes.
template <class Visit>
void after_each(std::string_view signature, AVPacket& packet, Visit visit) {
  const auto size = static_cast<std::size_t>(packet.size);
  for (std::size_t next = 0; next < size;) {
    const void* match = memmem(packet.data + next, size - next, signature.data(), signature.size());
    if (match == nullptr) {
      return;
    }
    next = static_cast<const std::uint8_t*>(match) - packet.data + signature.size();
    check(av_packet_make_writable(&packet), "cannot copy the video");
    visit(std::span(packet.data + next, size - next));
  }
}

// A count and a reserved byte come before the captions' triples.
void blank_triples(std::span<std::uint8_t> rest) {
  const std::size_t end = rest.empty() ? 0 : 2 + (rest[0] & 0x1F) * kPadding.size();
  for (std::size_t next = 2; next + kPadding.size() <= std::min(end, rest.size());
       next += kPadding.size()) {
    std::ranges::copy(kPadding, &rest[next]);
  }
}

// These kinds count their captions in bits, or wrongly, so all up to the next start code goes.
bool blank_user_data(std::span<std::uint8_t> rest) {
  const std::string_view text(reinterpret_cast<const char*>(rest.data()), rest.size());
  const bool captions = std::ranges::any_of(
      kUserDataSignatures, [&](std::string_view signature) { return text.starts_with(signature); });
  if (captions) {
    std::ranges::fill(rest.first(std::min(text.find(kStartCode), rest.size())), 0xFF);
  }
  return captions;
}

}  // namespace

bool blank_captions(AVPacket& packet, AVCodecID codec) {
  bool found = false;
  for (const std::string_view signature : kAtscSignatures) {
    after_each(signature, packet, [&](std::span<std::uint8_t> rest) {
      blank_triples(rest);
      found = true;
    });
  }
  // In another codec, signatures this short would turn up by chance.
  if (codec == AV_CODEC_ID_MPEG1VIDEO || codec == AV_CODEC_ID_MPEG2VIDEO) {
    after_each(kUserDataStart, packet,
               [&](std::span<std::uint8_t> rest) { found |= blank_user_data(rest); });
  }
  return found;
}

}  // namespace speechprivacy::media
