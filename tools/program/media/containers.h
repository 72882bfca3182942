#pragma once

#include <filesystem>
#include <string>

#include "media/libav.h"

namespace speechprivacy::media {

// What the program needs to know of a container that it writes.
struct Container {
  const char* muxer;
  // For audio whose own codec the container refuses, or FFmpeg cannot encode.
  AVCodecID fallback_codec;
  bool holds_video;
  // If not, audio simply runs from zero, and silence has to stand in for gaps.
  bool times_audio;
  // Whether players are told to skip the samples with which an encoder starts.
  bool hides_priming;
  // For the muxer, as "name=value".
  const char* option = "";

  bool holds(AVCodecID codec) const;
};

// By the file name's extension. Null if there is none for it.
const Container* container_for(const std::filesystem::path& path);

// For messages: ".mp4, .mov, ...".
std::string known_extensions();

}  // namespace speechprivacy::media
