#pragma once

#include "media/libav.h"

namespace speechprivacy::media {

// An empty frame that describes a sample format, rate and layout.
AudioFrame frame_like(AVSampleFormat format, int rate_hz, const AVChannelLayout& layout);

// Converts audio, whose format may change from frame to frame, to one fixed format.
class Converter {
 public:
  explicit Converter(AudioFrame target);

  const AVFrame& target() const { return *target_; }

  // Null gives what resampling still holds back. The result is valid until the next call.
  const AVFrame& convert(const AVFrame* input);

  // Makes the next `span` samples of output `extra` more, or fewer. Until the first call, equal
  // rates are not resampled.
  void stretch(int extra, int span);

 private:
  AudioFrame target_;
  AudioFrame source_;
  AudioFrame output_;
  int capacity_ = 0;
  std::unique_ptr<SwrContext, FreeThrough<swr_free>> resampler_;
};

}  // namespace speechprivacy::media
