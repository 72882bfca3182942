#include "media/output.h"

extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <format>
#include <utility>

#include "media/input.h"

namespace speechprivacy::media {
namespace {

constexpr const char* kCannotWrite = "cannot write the output";
constexpr const char* kNoteKey = "comment";
// A transport stream has no comment, but names its service.
constexpr const char* kTransportNoteKey = "service_name";

}  // namespace

Output::Output(std::filesystem::path path, const Container& container)
    : path_(std::move(path)), container_(container) {
  AVFormatContext* format = nullptr;
  check(avformat_alloc_output_context2(&format, nullptr, container.muxer, file_url(path_).c_str()),
        kCannotWrite);
  format_.reset(format);
}

void Output::start(const std::string& note) {
  const bool transport = std::string_view(container_.muxer) == "mpegts";
  av_dict_set(&format_->metadata, transport ? kTransportNoteKey : kNoteKey, note.c_str(), 0);
  check(av_set_options_string(format_->priv_data, container_.option, "=", ":"), kCannotWrite);
  // A transport stream has to send each packet some time before it is decoded.
  format_->max_delay = transport ? 700'000 : 0;
  // Flushing every packet costs more than all else for uncompressed audio.
  format_->flush_packets = 0;
  check(avio_open(&format_->pb, format_->url, AVIO_FLAG_WRITE), kCannotWrite);
  check(avformat_write_header(format_.get(), nullptr),
        std::string("the tracks do not fit the output's container (") + container_.muxer + ")");
  written_.resize(format_->nb_streams);
}

void Output::write(AVPacket& packet, AVRational time_base, const AVStream& stream) {
  av_packet_rescale_ts(&packet, time_base, stream.time_base);
  packet.stream_index = stream.index;
  packet.pos = -1;
  Written& written = written_[stream.index];
  // Muxers refuse a packet that is not after the last, which jitter and rounding both produce.
  if (packet.size > 0) {
    packet.dts = std::max(packet.dts, written.last_dts + 1);
    packet.pts = std::max(packet.pts, packet.dts);
    written = {.packets = written.packets + 1, .last_dts = packet.dts};
  }
  check(av_interleaved_write_frame(format_.get(), &packet), kCannotWrite);
  check(format_->pb->error, kCannotWrite);
}

void Output::finish() {
  check(av_write_trailer(format_.get()), kCannotWrite);
  check(avio_closep(&format_->pb), kCannotWrite);
  try {
    verify();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("the output does not read back: ") + error.what());
  }
}

void Output::verify() const {
  Input input(path_);
  std::vector<std::int64_t> packets(written_.size());
  for (const Packet packet(allocated(av_packet_alloc())); input.read(*packet);) {
    if (packet->stream_index < std::ssize(packets)) {
      ++packets[packet->stream_index];
    }
  }
  // Containers cut audio into packets of their own choosing, so only video can be counted.
  for (std::size_t i = 0; i < packets.size(); ++i) {
    const bool video = format_->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    if (video ? packets[i] != written_[i].packets : packets[i] == 0 && written_[i].packets > 0) {
      throw std::runtime_error(
          std::format("track {} has {} of {} packets", i, packets[i], written_[i].packets));
    }
  }
}

std::string note_in(const std::filesystem::path& path) {
  try {
    const Input input(path, Input::Depth::kHeaders);
    const AVFormatContext& format = input.format();
    for (const auto& [tags, key] :
         {std::pair{format.metadata, kNoteKey},
          {format.nb_streams > 0 ? format.streams[0]->metadata : nullptr, kNoteKey},
          {format.nb_programs > 0 ? format.programs[0]->metadata : nullptr, kTransportNoteKey}}) {
      if (const AVDictionaryEntry* note = av_dict_get(tags, key, nullptr, 0)) {
        return note->value;
      }
    }
  } catch (const std::runtime_error&) {
    return "";
  }
  return "";
}

}  // namespace speechprivacy::media
