#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "media/display_order.h"
#include "media/input.h"
#include "media/output.h"

namespace speechprivacy::redact {

// Copies one video track, packet for packet, with its timing and rotation.
class VideoTrack {
 public:
  // All references must outlive the track.
  VideoTrack(const media::Input& input, AVStream& source, media::Output& output);

  AVStream& stream() const { return stream_; }

  void process(AVPacket& packet);
  void finish() { write_settled(true); }

  // What was blanked inside the packets, or null.
  const char* blanked() const { return blanked_; }

 private:
  void blank_words(AVPacket& packet);
  void write_settled(bool stream_ended);
  void write(AVPacket& packet);

  const AVStream& source_;
  media::Output& output_;
  AVStream& stream_;
  // All in the source's time base.
  std::int64_t start_;
  std::int64_t origin_;
  std::int64_t usual_duration_ = 1;
  std::int64_t next_dts_ = AV_NOPTS_VALUE;
  std::optional<media::DisplayOrder> display_order_;
  const char* blanked_ = nullptr;
  bool has_shown_ = false;
  // Frames that an edit list hides, kept only if a shown frame follows and may need them.
  std::vector<media::Packet> hidden_;
};

}  // namespace speechprivacy::redact
