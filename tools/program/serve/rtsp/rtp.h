#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// RTP and RTCP packets (RFC 3550) as plain bytes. GStreamer's classes for them need a GstBuffer
// for each packet.
namespace speechprivacy::serve {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

// A stream has at most one of each.
enum Track { kVideo, kAudio };
inline constexpr int kTracks = 2;
inline constexpr Track kBothTracks[] = {kVideo, kAudio};
inline const char* name_of(Track track) { return track == kVideo ? "video" : "audio"; }

inline constexpr std::size_t kRtpHeaderBytes = 12;

inline std::uint32_t read_big_endian(ByteView bytes, std::size_t at, std::size_t count) {
  std::uint32_t value = 0;
  for (const std::uint8_t byte : bytes.subspan(at, count)) {
    value = value << 8 | byte;
  }
  return value;
}

inline void write_big_endian(std::span<std::uint8_t> bytes, std::size_t at, std::size_t count,
                             std::uint64_t value) {
  for (; count > 0; value >>= 8) {
    bytes[at + --count] = static_cast<std::uint8_t>(value);
  }
}

struct RtpPacket {
  int payload_type = 0;
  bool marker = false;
  std::uint16_t sequence = 0;
  std::uint32_t timestamp = 0;
  // Without header extension and padding, which could carry anything.
  ByteView payload;
  // How many packets are missing just before this one.
  int lost = 0;
};

inline std::optional<RtpPacket> parse_rtp(ByteView bytes) {
  if (bytes.size() < kRtpHeaderBytes || bytes[0] >> 6 != 2) {
    return std::nullopt;
  }
  std::size_t start = kRtpHeaderBytes + 4 * (bytes[0] & 0x0F);
  if ((bytes[0] & 0x10) != 0) {
    start += 4 + (start + 4 <= bytes.size() ? 4 * read_big_endian(bytes, start + 2, 2) : 0);
  }
  const std::size_t padding = (bytes[0] & 0x20) != 0 ? bytes.back() : 0;
  if (start + padding > bytes.size()) {
    return std::nullopt;
  }
  return RtpPacket{.payload_type = bytes[1] & 0x7F,
                   .marker = (bytes[1] & 0x80) != 0,
                   .sequence = static_cast<std::uint16_t>(read_big_endian(bytes, 2, 2)),
                   .timestamp = read_big_endian(bytes, 4, 4),
                   .payload = bytes.subspan(start, bytes.size() - start - padding)};
}

// A packet whose header `stamp_rtp` has yet to complete.
inline Bytes make_rtp(ByteView payload, bool marker) {
  Bytes bytes;
  bytes.reserve(kRtpHeaderBytes + payload.size());
  bytes.resize(kRtpHeaderBytes);
  bytes[0] = 0x80;
  bytes[1] = marker ? 0x80 : 0;
  bytes.append_range(payload);
  return bytes;
}

inline void stamp_rtp(Bytes& packet, int payload_type, std::uint16_t sequence,
                      std::uint32_t timestamp, std::uint32_t ssrc) {
  packet[1] |= payload_type;
  write_big_endian(packet, 2, 2, sequence);
  write_big_endian(packet, 4, 4, timestamp);
  write_big_endian(packet, 8, 4, ssrc);
}

// Says which RTP timestamp goes with a time on the sender's wall clock.
struct SenderReport {
  double ntp_s = 0;
  std::uint32_t timestamp = 0;
  std::uint32_t packets = 0;
  std::uint32_t octets = 0;
};

inline constexpr double kNtpAtUnixEpochS = 2208988800;
inline constexpr double kNtpTicksPerSecond = 4294967296;
inline constexpr std::uint8_t kSenderReportType = 200;
inline constexpr std::size_t kSenderReportBytes = 28;

inline std::optional<SenderReport> parse_sender_report(ByteView bytes) {
  if (bytes.size() < kSenderReportBytes || bytes[0] >> 6 != 2 || bytes[1] != kSenderReportType) {
    return std::nullopt;
  }
  return SenderReport{
      .ntp_s = read_big_endian(bytes, 8, 4) + read_big_endian(bytes, 12, 4) / kNtpTicksPerSecond,
      .timestamp = read_big_endian(bytes, 16, 4)};
}

// With the source description that receivers need to pair the tracks.
inline Bytes make_sender_report(const SenderReport& report, std::uint32_t ssrc) {
  Bytes bytes{0x80, kSenderReportType, 0, 6};
  bytes.resize(kSenderReportBytes);
  const auto seconds = static_cast<std::uint64_t>(report.ntp_s);
  const double fraction = report.ntp_s - static_cast<double>(seconds);
  write_big_endian(bytes, 4, 4, ssrc);
  write_big_endian(bytes, 8, 4, seconds);
  write_big_endian(bytes, 12, 4, static_cast<std::uint64_t>(fraction * kNtpTicksPerSecond));
  write_big_endian(bytes, 16, 4, report.timestamp);
  write_big_endian(bytes, 20, 4, report.packets);
  write_big_endian(bytes, 24, 4, report.octets);
  for (const std::uint8_t byte :
       Bytes{0x81, 202, 0, 3, 0, 0, 0, 0, 1, 5, 'r', 'e', 'l', 'a', 'y', 0}) {
    bytes.push_back(byte);
  }
  write_big_endian(bytes, kSenderReportBytes + 4, 4, ssrc);
  return bytes;
}

}  // namespace speechprivacy::serve
