#include "media/dv.h"

#include <algorithm>
#include <cstdint>
#include <span>

namespace speechprivacy::media {
namespace {

// A frame is a number of sequences of blocks. Each sequence has a header, two blocks of subcode and
// three of packs about the video, and then one block of sound before every fifteen of picture.
constexpr std::size_t kBlockBytes = 80;
constexpr std::size_t kBlocksInSequence = 150;
constexpr std::size_t kFirstPackBlock = 3;
constexpr std::size_t kFirstSoundBlock = 6;
constexpr std::size_t kSoundBlockSpacing = 16;
constexpr std::size_t kBlockIdBytes = 3;
constexpr std::size_t kPackBytes = 5;
constexpr std::uint8_t kCaptionPack = 0x65;
constexpr std::uint8_t kEmptyPack = 0xFF;

void blank_caption_packs(std::span<std::uint8_t> block) {
  for (std::size_t first = kBlockIdBytes; first + kPackBytes <= block.size(); first += kPackBytes) {
    if (block[first] == kCaptionPack) {
      std::ranges::fill(block.subspan(first, kPackBytes), kEmptyPack);
    }
  }
}

}  // namespace

void blank_dv_sound(AVPacket& packet) {
  check(av_packet_make_writable(&packet), "cannot copy the video");
  // Blocks go by their place, as they do for a player: a tape's errors can spoil their labels.
  std::span<std::uint8_t> rest(packet.data, packet.size);
  for (std::size_t place = 0; !rest.empty(); place = (place + 1) % kBlocksInSequence) {
    const std::span<std::uint8_t> block = rest.first(std::min(kBlockBytes, rest.size()));
    rest = rest.subspan(block.size());
    if (place % kSoundBlockSpacing == kFirstSoundBlock) {
      // One pack comes before the samples, and says what kind they are.
      std::ranges::fill(block.subspan(std::min(kBlockIdBytes + kPackBytes, block.size())), 0);
    } else if (place >= kFirstPackBlock && place < kFirstSoundBlock) {
      blank_caption_packs(block);
    }
  }
}

}  // namespace speechprivacy::media
