#include "media/input.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <utility>

#include "media/display_order.h"
#include "media/truncation.h"

namespace speechprivacy::media {
namespace {

// Formats that hold their own media. Playlists, scripts and image sequences are not among them.
constexpr const char* kReadableFormats =
    "mov,matroska,avi,mpegts,mpeg,flv,asf,dhav,wav,w64,aiff,caf,au,flac,mp3,ogg,aac,amr,ac3,eac3";

// Headers round durations, and count a codec's padding.
constexpr std::int64_t kLengthToleranceUs = 500'000;
// A clock that goes back, or on, by this much has restarted.
constexpr std::int64_t kLeastRestartUs = 1'000'000;
constexpr std::int64_t kLongestPauseUs = 3600LL * AV_TIME_BASE;

// Demuxers report much damage only to the log, and carry on. The program prints nothing else of it.
void note_complaint(void* source, int level, const char* format, va_list arguments) {
  if (level > AV_LOG_ERROR || source == nullptr ||
      *static_cast<const AVClass**>(source) != avformat_get_class()) {
    return;
  }
  auto* complaint = static_cast<std::string*>(static_cast<AVFormatContext*>(source)->opaque);
  if (complaint != nullptr && complaint->empty()) {
    std::array<char, 200> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    *complaint = text.data();
    complaint->erase(complaint->find_last_not_of(".\n") + 1);
  }
}

int refuse_to_open(AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
  return AVERROR(EPERM);
}

[[noreturn]] void damaged(const std::string& sign) {
  throw std::runtime_error("the file is damaged or truncated: " + sign);
}

bool is_media(const AVStream& stream) {
  return stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO ||
         stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
}

// libavformat hands such packets over as they are, and a muxer would drop the means to read them.
bool is_encrypted(const AVStream& stream, const AVPacket& packet) {
  return av_packet_get_side_data(&packet, AV_PKT_DATA_ENCRYPTION_INFO, nullptr) != nullptr ||
         av_dict_get(stream.metadata, "enc_key_id", nullptr, 0) != nullptr;
}

}  // namespace

Input::Input(const std::filesystem::path& path, Depth depth) {
  static std::once_flag log_taken;
  std::call_once(log_taken, av_log_set_callback, note_complaint);
  if (!std::filesystem::is_regular_file(path)) {
    throw std::runtime_error(std::filesystem::exists(path) ? "not a regular file" : "no such file");
  }

  AVFormatContext* format = allocated(avformat_alloc_context());
  format->opaque = complaint_.get();
  format->protocol_whitelist = allocated(av_strdup("file"));
  format->format_whitelist = allocated(av_strdup(kReadableFormats));
  // A camera's audio can start long after its video.
  format->max_analyze_duration = 30LL * AV_TIME_BASE;
  format->probesize = 32 << 20;
  const int opened = avformat_open_input(&format, file_url(path).c_str(), nullptr, nullptr);
  if (opened == AVERROR(EACCES)) {
    check(opened, "cannot open the file");
  }
  if (opened < 0) {
    const bool named = !complaint_->empty() && !complaint_->contains("whitelist");
    throw std::runtime_error(
        "not a recording in a supported format, or a damaged or truncated one" +
        (named ? ": " + *complaint_ : ""));
  }
  format_.reset(format);
  format->io_open = refuse_to_open;
  if (depth == Depth::kHeaders) {
    return;
  }
  if (ends_abruptly(path, format->iformat->name)) {
    damaged("it ends before its container does");
  }
  // Complaints about headers that could be read after all concern no audio or video.
  complaint_->clear();
  check(avformat_find_stream_info(format, nullptr), "cannot work out the file's tracks");
  // libavformat's guess at missing presentation times is right only for the older codecs.
  if (std::ranges::none_of(streams(), DisplayOrder::knows,
                           [](const AVStream* stream) { return stream->codecpar->codec_id; })) {
    format->flags |= AVFMT_FLAG_GENPTS;
  }
  start_us_ = format->start_time == AV_NOPTS_VALUE ? 0 : format->start_time;
  // In these formats the clock is the recorder's own, and may stand at any hour.
  if (is_one_of("mpegts,mpeg,dhav")) {
    offsets_us_[0] = -std::exchange(start_us_, 0);
  }
}

std::int64_t Input::first_decoded_us() const {
  std::int64_t lead_us = 0;
  for (AVStream* stream : streams()) {
    const AVRational rate = av_guess_frame_rate(format_.get(), stream, nullptr);
    // AVI's timestamps are those of decoding already.
    if (rate.num > 0 && rate.den > 0 && !is_one_of("avi")) {
      lead_us = std::max(
          lead_us, av_rescale_q(stream->codecpar->video_delay, av_inv_q(rate), kMicroseconds));
    }
  }
  return start_us_ - lead_us;
}

bool Input::read(AVPacket& packet) {
  av_packet_unref(&packet);
  const int result = av_read_frame(format_.get(), &packet);
  if (!complaint_->empty()) {
    damaged(*complaint_);
  }
  if (result == AVERROR_EOF) {
    check(format_->pb->error, "cannot read the file");
    check_length();
    return false;
  }
  check(result, "the file is damaged or truncated");
  const AVStream& stream = *streams()[packet.stream_index];
  // A WAV file written to a pipe has no length, and so its last packet comes out short.
  const bool raw_samples = is_one_of("wav");
  if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0 && is_media(stream) && !raw_samples) {
    damaged("track " + std::to_string(stream.index) + " has a corrupt packet");
  }
  if (is_media(stream) && is_encrypted(stream, packet)) {
    throw std::runtime_error("track " + std::to_string(stream.index) + " is encrypted");
  }
  tracks_.resize(streams().size());
  ++tracks_[packet.stream_index].packets;
  continue_timestamps(packet);
  return true;
}

// Recorders append to a transport stream after their clock has restarted.
void Input::continue_timestamps(AVPacket& packet) {
  const AVStream& stream = *streams()[packet.stream_index];
  const std::int64_t stamp = packet.dts != AV_NOPTS_VALUE ? packet.dts : packet.pts;
  if (stamp == AV_NOPTS_VALUE) {
    return;
  }
  Track& track = tracks_[packet.stream_index];
  const std::int64_t raw_us = av_rescale_q(stamp, stream.time_base, kMicroseconds);
  const std::int64_t jump_us = track.next_dts_us == AV_NOPTS_VALUE
                                   ? 0
                                   : raw_us + offsets_us_[track.restarts] - track.next_dts_us;
  const bool restarted = (format_->iformat->flags & AVFMT_TS_DISCONT) != 0 && is_media(stream) &&
                         (jump_us < -kLeastRestartUs || jump_us > kLongestPauseUs);
  if (restarted && ++track.restarts == offsets_us_.size()) {
    // Every track gets this offset when it comes to the restart, so they stay in step. The pause
    // leaves room for one that starts a little earlier.
    offsets_us_.push_back(end_us_ + (streams().size() > 1 ? kLeastRestartUs : 0) - raw_us);
  }
  const std::int64_t offset =
      av_rescale_q(offsets_us_[track.restarts], kMicroseconds, stream.time_base);
  for (std::int64_t* time : {&packet.pts, &packet.dts}) {
    *time += *time == AV_NOPTS_VALUE ? 0 : offset;
  }
  track.next_dts_us =
      av_rescale_q(stamp + offset + packet.duration, stream.time_base, kMicroseconds);
  const std::int64_t shown = std::max(packet.pts, stamp + offset) + packet.duration;
  end_us_ = std::max(end_us_, av_rescale_q(shown, stream.time_base, kMicroseconds));
}

void Input::check_length() const {
  // Only these formats state a length in a header that a cut leaves behind.
  const bool stated =
      is_one_of("flac,mp3,au") && format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
  if (stated && std::max<std::int64_t>(end_us_, 0) + kLengthToleranceUs < format_->duration) {
    damaged("it is shorter than its header says");
  }
  for (const AVStream* stream : streams()) {
    const std::int64_t packets =
        stream->index < std::ssize(tracks_) ? tracks_[stream->index].packets : 0;
    const bool video = stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    const bool indexed = is_one_of("mov") ? is_media(*stream) : is_one_of("avi") && video;
    if (indexed && packets < avformat_index_get_entries_count(stream)) {
      damaged("track " + std::to_string(stream->index) + " lacks packets that its index lists");
    }
  }
}

void refuse_sound_in_video_tracks(const std::filesystem::path& path) {
  Input input(path, Input::Depth::kHeaders);
  // A parser joins packets that it does not understand, and drops their labels.
  input.format().flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
  for (const Packet packet(allocated(av_packet_alloc())); input.read(*packet);) {
    const AVCodecParameters& track = *input.streams()[packet->stream_index]->codecpar;
    const std::uint8_t* label =
        av_packet_get_side_data(packet.get(), AV_PKT_DATA_MPEGTS_STREAM_ID, nullptr);
    // Video's labels are 0xE0 to 0xEF. These two codecs share 0xFD with others.
    const bool extended = track.codec_id == AV_CODEC_ID_VC1 || track.codec_id == AV_CODEC_ID_DIRAC;
    if (track.codec_type == AVMEDIA_TYPE_VIDEO && label != nullptr && *label >> 4 != 0xE &&
        !(extended && *label == 0xFD)) {
      throw std::runtime_error(
          "video track " + std::to_string(packet->stream_index) +
          " also holds something else; if recordings were joined, redact each");
    }
  }
}

}  // namespace speechprivacy::media
