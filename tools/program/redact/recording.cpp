#include "redact/recording.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <stdexcept>

#include "redact/video_track.h"

namespace speechprivacy::redact {
namespace {

// Each audio track takes memory and time of its own, however small the file.
constexpr std::size_t kMostTracks = 64;

// Tags that say when, where and with what a recording was made. Free text can hold a transcript.
constexpr const char* kKeptTags =
    "creation_time,date,language,location,location-eng,make,model,time_reference,"
    "com.apple.quicktime.creationdate,com.apple.quicktime.make,com.apple.quicktime.model";
// Tags that describe the file's structure, which the muxer writes anew.
constexpr const char* kStructuralTags =
    "major_brand,minor_version,compatible_brands,encoder,software,handler_name,vendor_id,duration,"
    "rotate";

class Copier {
 public:
  Copier(media::Input& input, media::Output& output, const Treatment& treatment, bool for_picture)
      : input_(input), output_(output), known_streams_(input.streams().size()) {
    if (known_streams_ > kMostTracks) {
      throw std::runtime_error("the file has more than " + std::to_string(kMostTracks) + " tracks");
    }
    copy_tags(input.format().metadata, output.format().metadata);
    for (AVStream* source : input.streams()) {
      if (AVStream* stream = add_track(*source, treatment, for_picture)) {
        stream->disposition = source->disposition;
        copy_tags(source->metadata, stream->metadata);
      }
    }
    if (audio_.empty() && video_.empty()) {
      throw std::runtime_error("the file has no audio or video that the output could hold");
    }
    if (audio_.size() > 1 && !output.container().holds_video && !output.container().times_audio) {
      throw std::runtime_error(
          "the output's container holds only one audio track; write .mka or .mkv");
    }
  }

  void process(AVPacket& packet) {
    if (const auto audio = audio_.find(packet.stream_index); audio != audio_.end()) {
      audio->second.process(packet);
    } else if (const auto video = video_.find(packet.stream_index); video != video_.end()) {
      video->second.process(packet);
    } else if (input_.streams()[packet.stream_index]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
      throw std::runtime_error("cannot decode audio track " + std::to_string(packet.stream_index) +
                               ": its format is not known at the start of the file");
    }
  }

  Record finish() {
    for (auto& [index, track] : video_) {
      track.finish();
      if (const char* blanked = track.blanked()) {
        notice(std::format("blanked the {} inside video track {}: they can carry the words",
                           blanked, index));
      }
    }
    for (auto& [index, track] : audio_) {
      const TrackRecord& done = record_.audio.emplace_back(track.finish());
      if (done.input_codec != done.output_codec) {
        notice(std::format("audio track {} is now {}, not {}", index, done.output_codec,
                           done.input_codec));
      }
    }
    note_what_else_was_left();
    return std::move(record_);
  }

 private:
  void notice(std::string text) { record_.notices.push_back(std::move(text)); }

  // Null for a track that is dropped.
  AVStream* add_track(AVStream& source, const Treatment& treatment, bool for_picture) {
    const AVMediaType type = source.codecpar->codec_type;
    const bool cover = (source.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
    // A camera with its microphone off can announce a track and then send nothing on it.
    if (type == AVMEDIA_TYPE_AUDIO && source.codecpar->sample_rate <= 0) {
      notice("dropped track " + std::to_string(source.index) + " (audio): it is empty");
      return nullptr;
    }
    if (type == AVMEDIA_TYPE_AUDIO) {
      return &audio_.try_emplace(source.index, input_, source, output_, treatment, for_picture)
                  .first->second.stream();
    }
    if (type == AVMEDIA_TYPE_VIDEO && !cover && output_.container().holds_video) {
      note_rotation(source);
      return &video_.try_emplace(source.index, input_, source, output_).first->second.stream();
    }
    const char* kind = cover ? "attached picture" : av_get_media_type_string(type);
    notice(std::format("dropped track {} ({}): {}", source.index,
                       kind != nullptr ? kind : "unknown",
                       type == AVMEDIA_TYPE_VIDEO && !cover ? "the output holds only audio"
                                                            : "it can carry the words"));
    return nullptr;
  }

  void note_rotation(const AVStream& source) {
    if (av_stream_get_side_data(&source, AV_PKT_DATA_DISPLAYMATRIX, nullptr) != nullptr &&
        av_match_name(output_.container().muxer, "mp4,mov,3gp") == 0) {
      notice("dropped the rotation of track " + std::to_string(source.index) +
             ": write .mp4 or .mov to keep it");
    }
  }

  void copy_tags(const AVDictionary* from, AVDictionary*& to) {
    for (const AVDictionaryEntry* tag = nullptr;
         (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr;) {
      if (av_match_name(tag->key, kKeptTags) != 0) {
        av_dict_set(&to, tag->key, tag->value, 0);
      } else if (av_match_name(tag->key, kStructuralTags) == 0) {
        dropped_tags_.insert(tag->key);
      }
    }
  }

  void note_what_else_was_left() {
    for (const AVStream* late : input_.streams().subspan(known_streams_)) {
      const AVMediaType type = late->codecpar->codec_type;
      if (type == AVMEDIA_TYPE_VIDEO) {
        throw std::runtime_error("track " + std::to_string(late->index) +
                                 " first appears in the middle of the file, and would be lost");
      }
      notice("dropped track " + std::to_string(late->index) + ": it can carry the words");
    }
    if (input_.restarts() > 0) {
      notice("the recorder's clock jumps " + std::to_string(input_.restarts()) +
             " times; the parts now follow each other");
    }
    if (input_.format().nb_chapters > 0) {
      notice("dropped the chapters: their titles can carry the words");
    }
    for (const std::string& tag : dropped_tags_) {
      notice("dropped the tag '" + tag + "': free text can carry the words");
    }
    if (audio_.empty()) {
      notice("there is no audio track");
    }
  }

  media::Input& input_;
  media::Output& output_;
  std::size_t known_streams_;
  std::map<int, AudioTrack> audio_;
  std::map<int, VideoTrack> video_;
  std::set<std::string> dropped_tags_;
  Record record_;
};

// A mark outside the audio is a slip, and the words that the reviewer meant are still there.
void check_marks(const Treatment& treatment, const Record& record) {
  for (const auto* marks : {&treatment.also, &treatment.keep}) {
    for (const Interval& mark : *marks) {
      if (std::ranges::none_of(
              record.audio, [&](const TrackRecord& track) { return mark.start_s < track.end_s; })) {
        throw std::runtime_error("the span that starts at " + std::to_string(mark.start_s) +
                                 " s lies after the end of the audio");
      }
    }
  }
}

}  // namespace

Record redact_recording(const std::filesystem::path& from, const std::filesystem::path& to,
                        const media::Container& container, const Treatment& treatment,
                        bool for_picture, const std::function<void(std::int64_t)>& on_progress) {
  media::Input input(from);
  if (input.is_one_of("mpegts")) {
    media::refuse_sound_in_video_tracks(from);
  }
  media::Output output(to, container);
  Copier copier(input, output, treatment, for_picture);
  output.start(treatment.note(from));
  for (const media::Packet packet(media::allocated(av_packet_alloc())); input.read(*packet);) {
    copier.process(*packet);
    on_progress(input.bytes_read());
  }
  Record record = copier.finish();
  check_marks(treatment, record);
  output.finish();
  return record;
}

}  // namespace speechprivacy::redact
