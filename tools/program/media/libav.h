#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libswresample/swresample.h>
}

#include <array>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

// Ownership and errors for FFmpeg's libraries.
namespace speechprivacy::media {

template <auto kFree>
struct FreeThrough {
  template <class T>
  void operator()(T* object) const {
    kFree(&object);
  }
};

using Packet = std::unique_ptr<AVPacket, FreeThrough<av_packet_free>>;
using AudioFrame = std::unique_ptr<AVFrame, FreeThrough<av_frame_free>>;
using Codec = std::unique_ptr<AVCodecContext, FreeThrough<avcodec_free_context>>;

// AV_TIME_BASE_Q is a C compound literal.
inline constexpr AVRational kMicroseconds{1, AV_TIME_BASE};

template <class T>
T* allocated(T* object) {
  if (object == nullptr) {
    throw std::bad_alloc();
  }
  return object;
}

// Throws for a negative `result`, as "<problem>: <FFmpeg's reason>".
inline int check(int result, std::string_view problem) {
  if (result < 0) {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
    av_strerror(result, reason.data(), reason.size());
    throw std::runtime_error(std::string(problem) + ": " + reason.data());
  }
  return result;
}

// For what a codec's receiving call returns: false once it wants more input, or has ended.
inline bool has_output(int result, std::string_view problem) {
  return result != AVERROR(EAGAIN) && result != AVERROR_EOF && check(result, problem) >= 0;
}

}  // namespace speechprivacy::media
