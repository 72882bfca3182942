#include "media/truncation.h"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
}

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace speechprivacy::media {
namespace {

std::string bytes_at(std::istream& file, std::uintmax_t first, std::size_t count) {
  std::string bytes(count, '\0');
  file.clear();
  file.seekg(static_cast<std::streamoff>(first)).read(bytes.data(), std::ssize(bytes));
  bytes.resize(file.gcount());
  return bytes;
}

// Some programs count a chunk's own header in its length, and some leave out the padding byte.
constexpr std::uintmax_t kSlack = 8;

bool aiff_is_cut(std::istream& file, std::uintmax_t size) {
  // SoX writes a length just over this to a pipe.
  constexpr std::uint32_t kLeastPlaceholder = 0x7E000000;
  const std::uintmax_t length = AV_RB32(bytes_at(file, 4, 4).append(4, '\0').data());
  return length < kLeastPlaceholder && 8 + length > size + kSlack;
}

// A long AVI file is several RIFF chunks, one after another.
bool riff_is_cut(std::istream& file, std::uintmax_t size) {
  // Programs that write to a pipe put a huge number where the length belongs.
  constexpr std::uint32_t kLeastPlaceholder = 0x7FFF0000;
  for (std::uintmax_t first = 0; first < size;) {
    const std::string header = bytes_at(file, first, 8);
    if (header.size() < 8 || !header.starts_with("RIFF") ||
        AV_RL32(&header[4]) >= kLeastPlaceholder) {
      return false;
    }
    first += 8 + AV_RL32(&header[4]);
    if (first > size + kSlack) {
      return true;
    }
  }
  return false;
}

// WAV beyond 4 GB has its length in the chunk that follows the header.
bool rf64_is_cut(std::istream& file, std::uintmax_t size) {
  const std::string header = bytes_at(file, 0, 28);
  return header.size() == 28 && header.starts_with("RF64") && AV_RL64(&header[20]) > size;
}

bool box_is_cut(std::istream& file, std::uintmax_t size) {
  for (std::uintmax_t first = 0; first < size;) {
    const std::string header = bytes_at(file, first, 16).append(16, '\0');
    const std::uintmax_t length =
        AV_RB32(header.data()) == 1 ? AV_RB64(&header[8]) : AV_RB32(header.data());
    if (length < 8 || length > size - first) {
      // Phones and dash cameras append data of their own, which is no box and no loss.
      return length >= 8 && av_match_name(header.substr(4, 4).c_str(), "moov,moof,mdat") != 0;
    }
    first += length;
  }
  return false;
}

// Each tag has its kind and length in a header, and its length again after it.
bool flv_is_cut(std::istream& file, std::uintmax_t size) {
  constexpr std::uintmax_t kFirstTag = 13;
  constexpr std::uintmax_t kHeader = 11;
  constexpr char kAudio = 8;
  constexpr char kVideo = 9;
  for (std::uintmax_t first = kFirstTag; first < size; first += 4) {
    const std::string header = bytes_at(file, first, 4).append(4, '\0');
    first += kHeader + AV_RB24(&header[1]);
    if (first > size) {
      return header[0] == kAudio || header[0] == kVideo;
    }
  }
  return false;
}

// The header and then the data are objects, each with its length after a 16-byte name.
bool asf_is_cut(std::istream& file, std::uintmax_t size) {
  const auto length_of_object_at = [&](std::uintmax_t first) -> std::uintmax_t {
    const std::string start = bytes_at(file, first, 24).append(24, '\0');
    return AV_RL64(&start[16]);
  };
  const std::uintmax_t header = length_of_object_at(0);
  return header > size || length_of_object_at(header) > size - header;
}

// The last page has to be whole, and to carry the end-of-stream flag.
bool ogg_is_cut(std::istream& file, std::uintmax_t size) {
  constexpr std::uintmax_t kLongestPage = 65307;
  constexpr std::size_t kHeader = 27;
  const std::string tail = bytes_at(file, size - std::min(size, kLongestPage), kLongestPage);
  const std::size_t page = tail.rfind(std::string_view("OggS\0", 5));
  if (page == std::string::npos || page + kHeader > tail.size()) {
    return true;
  }
  const auto segments = static_cast<std::uint8_t>(tail[page + kHeader - 1]);
  std::size_t end = page + kHeader + segments;
  for (const char length : tail.substr(page + kHeader, segments)) {
    end += static_cast<std::uint8_t>(length);
  }
  return end > tail.size() || (tail[page + 5] & 4) == 0;
}

// Packets of 188 bytes, some with 16 bytes of parity after them, count back from the end.
bool transport_stream_is_cut(std::istream& file, std::uintmax_t size) {
  constexpr char kSync = 0x47;
  const auto starts_packet = [&](std::uintmax_t back) {
    return bytes_at(file, size - back, 1).starts_with(kSync);
  };
  return !starts_packet(188) && !starts_packet(204);
}

}  // namespace

bool ends_abruptly(const std::filesystem::path& path, std::string_view format) {
  const std::uintmax_t size = std::filesystem::file_size(path);
  std::ifstream file(path, std::ios::binary);
  if (format == "wav" || format == "avi") {
    return riff_is_cut(file, size) || rf64_is_cut(file, size);
  }
  if (format.starts_with("mov,")) {
    return box_is_cut(file, size);
  }
  if (format == "aiff") {
    return aiff_is_cut(file, size);
  }
  if (format == "flv") {
    return flv_is_cut(file, size);
  }
  if (format == "asf") {
    return asf_is_cut(file, size);
  }
  if (format == "ogg") {
    return ogg_is_cut(file, size);
  }
  return format == "mpegts" && transport_stream_is_cut(file, size);
}

}  // namespace speechprivacy::media
