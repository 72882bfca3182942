#include "serve/relay/audio_path.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace speechprivacy::serve {
namespace {

// Longer gaps are left as a jump in the timestamps.
constexpr double kLongestSilenceS = 1;
// While the sound is this near its place it is not resampled, and G.711 passes bit for bit.
constexpr double kDeadBandS = 0.015;
constexpr double kSettledS = 0.001;
constexpr double kAveragingS = 0.5;
constexpr double kCorrectionS = 1;
constexpr double kLargestStretch = 0.02;
constexpr double kLongestFarOffS = 1;

}  // namespace

AudioPath::AudioPath(const TrackFormat& output, const PrivacySettings& settings, UnitSink sink)
    : output_(output),
      format_(sound_of(output)),
      settings_(settings),
      sink_(std::move(sink)),
      converter_(float_frame(format_)),
      filter_(format_, settings, 0,
              [this](const HopReport& hop) {
                sound_.speech_s +=
                    hop.speech ? static_cast<double>(hop.samples) / format_.rate_hz : 0;
              }),
      delay_s_(static_cast<double>(filter_.latency_samples()) / format_.rate_hz +
               AudioEncoder::delay_s(output)),
      filtered_(filter_.latency_samples() * format_.channels) {}

std::int64_t AudioPath::samples_in(double seconds) const {
  return std::llround(seconds * format_.rate_hz);
}

void AudioPath::add(const AVFrame& frame, double time_s, double tolerance_s) {
  if (!std::exchange(flowing_, true)) {
    mean_error_s_ = 0;
    move_to(samples_in(time_s));
  }
  steer(time_s - static_cast<double>(position_ - to_skip_) / format_.rate_hz,
        static_cast<double>(frame.nb_samples) / frame.sample_rate, tolerance_s);

  const AVFrame& floats = converter_.convert(&frame);
  std::span<const float> input(reinterpret_cast<const float*>(floats.data[0]),
                               floats.nb_samples * format_.channels);
  measure(input);
  const std::int64_t skipped = std::min<std::int64_t>(to_skip_, floats.nb_samples);
  to_skip_ -= skipped;
  position_ += floats.nb_samples - skipped;
  input = input.subspan(skipped * format_.channels);
  filtered_.resize(std::max(filtered_.size(), input.size()));
  encoder_->add(std::span(filtered_).first(filter_.process(input, filtered_) * format_.channels));
}

void AudioPath::steer(double error_s, double frame_s, double tolerance_s) {
  mean_error_s_ += (error_s - mean_error_s_) * std::min(1.0, frame_s / kAveragingS);
  far_off_for_s_ = std::abs(error_s) > tolerance_s ? far_off_for_s_ + frame_s : 0;
  if (far_off_for_s_ > kLongestFarOffS) {
    far_off_for_s_ = mean_error_s_ = 0;
    add_break(error_s);
  }
  const bool was_steering = steering_;
  steering_ = std::abs(mean_error_s_) > (steering_ ? kSettledS : kDeadBandS);
  if (steering_ || was_steering) {
    const double stretch =
        std::clamp(mean_error_s_ / kCorrectionS, -kLargestStretch, kLargestStretch);
    converter_.stretch(steering_ ? static_cast<int>(samples_in(stretch)) : 0, format_.rate_hz);
  }
}

void AudioPath::set_muted(bool muted) {
  if (std::exchange(muted_, muted) != muted) {
    filter_.set_settings(muted ? PrivacySettings{Mode::kMute, GateMode::kAlways} : settings_);
  }
}

void AudioPath::add_break(double gap_s) {
  if (flowing_) {
    drain();
    move_to(position_ - to_skip_ + samples_in(gap_s));
  }
}

void AudioPath::fill_until(double time_s) {
  if (std::exchange(flowing_, false)) {
    drain();
  }
  move_to(samples_in(time_s));
}

void AudioPath::move_to(std::int64_t sample) {
  if (encoder_ && sample - position_ > samples_in(kLongestSilenceS)) {
    encoder_->finish();
    encoder_.reset();
  }
  if (!encoder_) {
    encoder_.emplace(output_, sample, sink_);
    position_ = sample;
  }
  to_skip_ = std::max<std::int64_t>(0, position_ - sample);
  if (sample > position_) {
    encoder_->add(std::vector<float>((sample - position_) * format_.channels));
    position_ = sample;
  }
}

void AudioPath::drain() {
  encoder_->add(std::span(filtered_).first(filter_.drain(filtered_) * format_.channels));
}

void AudioPath::finish() {
  if (encoder_) {
    drain();
    encoder_->finish();
    encoder_.reset();
    flowing_ = false;
  }
}

void AudioPath::measure(std::span<const float> input) {
  double sum = 0;
  double squares = 0;
#pragma omp simd reduction(+ : sum, squares)
  for (std::size_t index = 0; index < input.size(); ++index) {
    sum += input[index];
    squares += static_cast<double>(input[index]) * input[index];
  }
  // Less the offset, which is all that a dead microphone may deliver.
  const auto count = static_cast<double>(input.size());
  const double values_per_second = format_.rate_hz * format_.channels;
  if (count > 0 && std::isfinite(squares)) {
    sound_.energy += std::max(0.0, squares - sum * sum / count) / values_per_second;
  }
  sound_.heard_s += count / values_per_second;
}

Sound AudioPath::take_sound() { return std::exchange(sound_, {}); }

}  // namespace speechprivacy::serve
