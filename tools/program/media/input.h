#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "media/libav.h"

namespace speechprivacy::media {

// Reads the packets of one recording, and nothing that the recording refers to. Everything throws
// std::runtime_error, with the cause, for a file that is unreadable, damaged or cut short.
class Input {
 public:
  enum class Depth { kHeaders, kStreams };

  explicit Input(const std::filesystem::path& path, Depth depth = Depth::kStreams);

  AVFormatContext& format() const { return *format_; }
  std::span<AVStream*> streams() const { return {format_->streams, format_->nb_streams}; }

  // `names` are demuxers' names, separated by commas.
  bool is_one_of(const char* names) const {
    return av_match_list(format_->iformat->name, names, ',') != 0;
  }

  // The timestamp, in microseconds, that players show as zero.
  std::int64_t start_us() const { return start_us_; }

  // Earlier than that by as much as video is decoded before it is shown.
  std::int64_t first_decoded_us() const;

  // How often the timestamps have jumped so far, and were made to run on instead.
  std::size_t restarts() const { return offsets_us_.size() - 1; }

  // False at the end of the file.
  bool read(AVPacket& packet);

  std::int64_t bytes_read() const { return avio_tell(format_->pb); }

 private:
  void continue_timestamps(AVPacket& packet);
  void check_length() const;

  struct Track {
    std::int64_t packets = 0;
    std::int64_t next_dts_us = AV_NOPTS_VALUE;
    std::size_t restarts = 0;
  };

  // Outlives `format_`, which points to it.
  std::unique_ptr<std::string> complaint_ = std::make_unique<std::string>();
  std::unique_ptr<AVFormatContext, FreeThrough<avformat_close_input>> format_;
  std::vector<Track> tracks_;
  // What is added to timestamps after each restart of the recorder's clock.
  std::vector<std::int64_t> offsets_us_{0};
  std::int64_t start_us_ = 0;
  std::int64_t end_us_ = AV_NOPTS_VALUE;
};

// libavformat keeps the first meaning of each track of a transport stream. Where recordings were
// joined and a later one has sound in that place, it would hand the sound over as video.
void refuse_sound_in_video_tracks(const std::filesystem::path& path);

// The address under which libavformat takes `path` for a local file, whatever it looks like.
inline std::string file_url(const std::filesystem::path& path) { return "file:" + path.string(); }

}  // namespace speechprivacy::media
