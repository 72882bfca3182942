#include "base/stream_format.h"

#include <gst/audio/audio.h>

#include <array>
#include <stdexcept>
#include <string>

namespace speechprivacy::gst {

std::size_t StreamFormat::whole_samples_in(GstBuffer* buffer) const {
  const std::size_t bytes = gst_buffer_get_size(buffer);
  if (bytes % sample_bytes() != 0) {
    throw std::invalid_argument("a buffer of " + std::to_string(bytes) +
                                " bytes does not hold whole samples of " +
                                std::to_string(sample_bytes()) + " bytes");
  }
  return bytes / sample_bytes();
}

Ref<GstCaps> supported_caps() {
  constexpr std::array kFormats{GST_AUDIO_FORMAT_F32, GST_AUDIO_FORMAT_S16, GST_AUDIO_FORMAT_S32};
  Ref<GstCaps> caps(
      gst_audio_make_raw_caps(kFormats.data(), kFormats.size(), GST_AUDIO_LAYOUT_INTERLEAVED));
  gst_caps_set_simple(caps.get(), "rate", GST_TYPE_INT_RANGE, kMinRateHz, kMaxRateHz, "channels",
                      GST_TYPE_INT_RANGE, 1, kMaxChannels, nullptr);
  return caps;
}

std::optional<StreamFormat> parse_caps(GstCaps* caps) {
  GstAudioInfo info;
  if (!gst_caps_can_intersect(caps, supported_caps().get()) ||
      !gst_audio_info_from_caps(&info, caps)) {
    return std::nullopt;
  }
  StreamFormat format{.audio = {.rate_hz = info.rate, .channels = info.channels}};
  if (GST_AUDIO_INFO_IS_INTEGER(&info)) {
    format.encoding = GST_AUDIO_INFO_WIDTH(&info) == 16 ? Encoding::kS16 : Encoding::kS32;
  }
  return format;
}

}  // namespace speechprivacy::gst
