#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "serve/rtsp/rtp.h"

namespace speechprivacy::serve {

// How one track is sent over RTP.
struct TrackFormat {
  // In upper case, as "H264".
  std::string encoding;
  int payload_type = 0;
  int clock_hz = 0;
  int channels = 1;
  // The text of `a=fmtp`, after the payload type.
  std::string parameters{};
  // Attributes that tell a picture's size or rate, as "name:value".
  std::vector<std::string> hints{};

  // Empty if absent.
  std::string parameter(const std::string& name) const;
  // As "PCMA/8000" or "L16/16000/2".
  std::string label() const;

  bool operator==(const TrackFormat&) const = default;
};

using Formats = std::array<std::optional<TrackFormat>, kTracks>;

struct OfferedTrack {
  // "video", "audio", "application" and so on.
  std::string kind;
  TrackFormat format;
  std::string control;
  // It would carry sound to the camera's loudspeaker.
  bool talk_back = false;
};

struct Offer {
  std::string control;
  std::vector<OfferedTrack> tracks;
};

Offer parse_sdp(ByteView text);

// Written from `formats` alone, so that nothing else of the camera's reaches a viewer.
std::string write_sdp(const std::string& title, const Formats& formats);

// What follows a stream's address to name one of its tracks.
std::string control_of(Track track);

}  // namespace speechprivacy::serve
