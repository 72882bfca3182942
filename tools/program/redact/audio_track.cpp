#include "redact/audio_track.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace speechprivacy::redact {
namespace {

// How far audio may stray from its timestamps, in a container that has none, before it is put
// right: next to video, and alone.
constexpr std::int64_t kSyncToleranceUs = 5'000;
constexpr std::int64_t kGapToleranceUs = 100'000;
constexpr std::int64_t kLargestJitterUs = 40'000;
constexpr std::int64_t kDriftPackets = 16;
constexpr std::int64_t kLongestFilledGapUs = 3600LL * AV_TIME_BASE;

// In AVI, audio without frames has no gaps, and its header's rate is often false.
bool has_true_timestamps(const media::Input& input, const AVStream& source) {
  const AVCodecID codec = source.codecpar->codec_id;
  return !input.is_one_of("avi") ||
         (av_get_bits_per_sample(codec) == 0 && codec != AV_CODEC_ID_ADPCM_G726);
}

// Whether the first decoded samples are those with which the recorder's encoder started.
bool starts_with_priming(const media::Input& input, const AVStream& source) {
  return input.is_one_of("matroska,avi,mpegts,aac") && source.codecpar->initial_padding == 0;
}

}  // namespace

AudioTrack::AudioTrack(const media::Input& input, const AVStream& source, media::Output& output,
                       const Treatment& treatment, bool for_picture)
    : treatment_(treatment),
      container_(output.container()),
      start_us_(input.start_us()),
      beside_others_(container_.holds_video && input.streams().size() > 1),
      trusts_timestamps_(has_true_timestamps(input, source)),
      origin_us_(beside_others_ ? input.first_decoded_us() : start_us_),
      decoder_(source),
      format_(decoder_.format()),
      clock_(format_.rate_hz),
      redactor_(format_, treatment.settings, treatment.seed),
      encoder_(source, format_, output, [this](std::int64_t position) {
        return clock_.time_of(position) - (container_.times_audio ? 0 : origin_us_);
      }) {
  const bool replaces_priming = starts_with_priming(input, source) &&
                                source.codecpar->codec_id == stream().codecpar->codec_id;
  if (!container_.hides_priming &&
      (replaces_priming || (beside_others_ && !container_.times_audio))) {
    encoder_.absorb_priming();
  }
  record_.index = source.index;
  record_.input_codec = avcodec_get_name(source.codecpar->codec_id);
  record_.output_codec = avcodec_get_name(stream().codecpar->codec_id);
  record_.format = format_;
  if (for_picture) {
    record_.before = std::make_unique<Spectrogram>(format_);
    record_.after = std::make_unique<Spectrogram>(format_);
  }
}

TrackRecord AudioTrack::finish() {
  decode(nullptr);
  emit(redactor_.finish());
  encoder_.finish();
  return std::move(record_);
}

void AudioTrack::decode(AVPacket* packet) {
  decoder_.decode(packet, [this](auto samples, auto time_us) { place(samples, time_us); });
}

void AudioTrack::place(std::span<const float> samples, std::optional<std::int64_t> time_us) {
  if (!clock_.started()) {
    clock_.anchor(0, origin_us_);
  }
  if (samples_in_ > 0 && !trusts_timestamps_) {
    time_us.reset();
  }
  if (time_us && container_.times_audio) {
    clock_.anchor(samples_in_, *time_us);
  } else if (time_us) {
    samples = keep_step(samples, *time_us - clock_.time_of(samples_in_));
  }
  redact(samples);
}

// Returns what is left of `samples`.
std::span<const float> AudioTrack::keep_step(std::span<const float> samples, std::int64_t late_us) {
  if (late_us > kLongestFilledGapUs) {
    throw std::runtime_error("audio track " + std::to_string(record_.index) +
                             " has a gap of over an hour; write .mkv or .mp4, which can hold gaps");
  }
  // Timestamps from a network jitter, and only an offset that lasts is worth a break in the sound.
  if (samples_in_ > 0 && std::abs(late_us) < kLargestJitterUs) {
    late_us = drift_us_ += (late_us - drift_us_) / kDriftPackets;
  }
  if (std::abs(late_us) > kSyncToleranceUs) {
    drift_us_ = 0;
  }
  const auto values = static_cast<std::size_t>(
      av_rescale(std::abs(late_us), format_.rate_hz, AV_TIME_BASE) * format_.channels);
  if (beside_others_ && late_us < -kSyncToleranceUs) {
    return samples.subspan(std::min(values, samples.size()));
  }
  if (late_us > (beside_others_ ? kSyncToleranceUs : kGapToleranceUs)) {
    const std::vector<float> second(static_cast<std::size_t>(format_.rate_hz) * format_.channels);
    for (std::size_t done = 0; done < values; done += second.size()) {
      redact(std::span(second).first(std::min(second.size(), values - done)));
    }
  }
  return samples;
}

void AudioTrack::redact(std::span<const float> samples) {
  const std::int64_t count = std::ssize(samples) / format_.channels;
  const double start_s = seconds_at(samples_in_);
  const auto position_of = [&](double time_s) {
    return samples_in_ +
           std::clamp<std::int64_t>(std::llround((time_s - start_s) * format_.rate_hz), 0, count);
  };
  for (const auto& [marks, apply] :
       {std::pair{&treatment_.also, &Redactor::silence}, {&treatment_.keep, &Redactor::spare}}) {
    for (const Interval& mark : *marks) {
      if (const Span span{position_of(mark.start_s), position_of(mark.end_s)};
          span.first < span.end) {
        (redactor_.*apply)(span);
      }
    }
  }
  samples_in_ += count;
  emit(redactor_.process(samples));
}

void AudioTrack::emit(const Redactor::Block& block) {
  if (block.redacted.empty()) {
    return;
  }
  if (record_.before) {
    record_.before->add(block.original, seconds_at(samples_out_));
    record_.after->add(block.redacted, seconds_at(samples_out_));
  }
  const std::int64_t first = samples_out_;
  samples_out_ += std::ssize(block.redacted) / format_.channels;
  record_.end_s = seconds_at(samples_out_);
  // Spans become times as their samples go out, while the clock still remembers them.
  const std::span<const Span> speech = redactor_.speech();
  for (std::size_t i = std::max<std::size_t>(record_.speech.size(), 1) - 1;
       i < speech.size() && speech[i].first < samples_out_; ++i) {
    if (i == record_.speech.size()) {
      record_.speech.push_back({.start_s = seconds_at(std::max(speech[i].first, first))});
    }
    if (speech[i].end >= first) {
      record_.speech[i].end_s = seconds_at(std::min(speech[i].end, samples_out_));
    }
  }
  encoder_.encode(block.redacted);
}

double AudioTrack::seconds_at(std::int64_t position) const {
  return static_cast<double>(clock_.time_of(position) - start_us_) / AV_TIME_BASE;
}

}  // namespace speechprivacy::redact
