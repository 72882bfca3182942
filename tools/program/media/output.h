#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "media/containers.h"
#include "media/libav.h"

namespace speechprivacy::media {

// Writes one recording. Everything throws std::runtime_error with the cause.
class Output {
 public:
  Output(std::filesystem::path path, const Container& container);

  const Container& container() const { return container_; }
  AVFormatContext& format() const { return *format_; }

  AVStream& add_stream() { return *allocated(avformat_new_stream(format_.get(), nullptr)); }

  // Call once every stream is added. `note` goes into the file's metadata.
  void start(const std::string& note);

  // Takes the packet's content. Its times are in `time_base`.
  void write(AVPacket& packet, AVRational time_base, const AVStream& stream);

  // Closes the file, reads it back, and checks that every track is there and whole.
  void finish();

 private:
  struct Close {
    void operator()(AVFormatContext* format) const {
      avio_closep(&format->pb);
      avformat_free_context(format);
    }
  };

  struct Written {
    std::int64_t packets = 0;
    std::int64_t last_dts = AV_NOPTS_VALUE;
  };

  void verify() const;

  std::filesystem::path path_;
  const Container& container_;
  std::unique_ptr<AVFormatContext, Close> format_;
  std::vector<Written> written_;
};

// The note in a file that Output wrote, or an empty string.
std::string note_in(const std::filesystem::path& path);

}  // namespace speechprivacy::media
