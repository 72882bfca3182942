#pragma once

#include <gst/gst.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/handles.h"
#include "speechprivacy/stream/encoding.h"
#include "speechprivacy/stream/format.h"

namespace speechprivacy::gst {

// Negotiated caps, in the library's terms.
struct StreamFormat {
  AudioFormat audio;
  Encoding encoding = Encoding::kF32;

  std::size_t sample_bytes() const { return bytes_per_value(encoding) * audio.channels; }

  // Throws std::invalid_argument if the buffer ends within a sample.
  std::size_t whole_samples_in(GstBuffer* buffer) const;

  GstClockTime duration_of(std::uint64_t samples) const {
    return gst_util_uint64_scale_int_round(samples, GST_SECOND, audio.rate_hz);
  }

  std::uint64_t samples_in(GstClockTime duration) const {
    return gst_util_uint64_scale_int_round(duration, audio.rate_hz, GST_SECOND);
  }
};

// What every audio pad of the plugin accepts.
Ref<GstCaps> supported_caps();

// Empty for caps that are not supported.
std::optional<StreamFormat> parse_caps(GstCaps* caps);

}  // namespace speechprivacy::gst
