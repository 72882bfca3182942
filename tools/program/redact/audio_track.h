#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "media/decoder.h"
#include "media/encoder.h"
#include "media/input.h"
#include "redact/options.h"
#include "redact/spectrogram.h"
#include "redact/track_clock.h"
#include "speechprivacy/redact/redactor.h"

namespace speechprivacy::redact {

// What the report and the picture say of an audio track.
struct TrackRecord {
  int index = 0;
  std::string input_codec;
  std::string output_codec;
  AudioFormat format;
  double end_s = 0;
  std::vector<Interval> speech;
  // Null unless a picture is wanted.
  std::unique_ptr<Spectrogram> before;
  std::unique_ptr<Spectrogram> after;
};

// Decodes, redacts and encodes one audio track, and keeps it in step with the others.
class AudioTrack {
 public:
  // All references must outlive the track.
  AudioTrack(const media::Input& input, const AVStream& source, media::Output& output,
             const Treatment& treatment, bool for_picture);

  AVStream& stream() const { return encoder_.stream(); }

  void process(AVPacket& packet) { decode(&packet); }
  TrackRecord finish();

 private:
  void decode(AVPacket* packet);
  void place(std::span<const float> samples, std::optional<std::int64_t> time_us);
  std::span<const float> keep_step(std::span<const float> samples, std::int64_t late_us);
  void redact(std::span<const float> samples);
  void emit(const Redactor::Block& block);
  double seconds_at(std::int64_t position) const;

  const Treatment& treatment_;
  const media::Container& container_;
  std::int64_t start_us_;
  bool beside_others_;
  bool trusts_timestamps_;
  // The time of the first sample, in a container that does not time its audio.
  std::int64_t origin_us_;
  media::Decoder decoder_;
  AudioFormat format_;
  TrackClock clock_;
  Redactor redactor_;
  media::Encoder encoder_;
  TrackRecord record_;
  std::int64_t drift_us_ = 0;
  std::int64_t samples_in_ = 0;
  std::int64_t samples_out_ = 0;
};

}  // namespace speechprivacy::redact
