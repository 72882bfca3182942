#include "redact/spectrogram.h"

#include <algorithm>
#include <cmath>

namespace speechprivacy::redact {
namespace {

constexpr std::size_t kMostColumns = 2048;

void merge(const Spectrogram::Column& more, float more_frames, Spectrogram::Column& column,
           float& frames) {
  frames += more_frames;
  for (std::size_t row = 0; row < column.size() && frames > 0; ++row) {
    column[row] += (more[row] - column[row]) * more_frames / frames;
  }
}

}  // namespace

Spectrogram::Spectrogram(const AudioFormat& format)
    : format_(format),
      stft_(format.rate_hz),
      frames_(format.channels, std::vector<float>(2 * stft_.hop_samples())),
      spectrum_(stft_.bins()),
      // A little over a hop, so that rounding leaves no column empty.
      column_s_(1.01 * static_cast<double>(stft_.hop_samples()) / format.rate_hz) {}

void Spectrogram::add(std::span<const float> samples, double start_s) {
  const std::size_t hop = stft_.hop_samples();
  for (std::size_t i = 0; i < samples.size() / frames_.size(); ++i) {
    for (std::size_t channel = 0; channel < frames_.size(); ++channel) {
      frames_[channel][hop + filled_] = samples[i * frames_.size() + channel];
    }
    if (++filled_ == hop) {
      add_frame(start_s + (static_cast<double>(i) - static_cast<double>(hop)) / format_.rate_hz);
      filled_ = 0;
    }
  }
}

void Spectrogram::add_frame(double time_s) {
  const std::size_t hop = stft_.hop_samples();
  Column power{};
  for (std::vector<float>& frame : frames_) {
    stft_.analyse(std::span(frame).first(hop), std::span(frame).last(hop), 0, spectrum_);
    std::ranges::copy(std::span(frame).last(hop), frame.begin());
    for (std::size_t row = 0; row < rows(); ++row) {
      power[row] += std::norm(spectrum_[row]) / static_cast<float>(frames_.size());
    }
  }
  for (; time_s >= kMostColumns * column_s_; column_s_ *= 2) {
    const std::size_t pairs = (columns_.size() + 1) / 2;
    columns_.resize(2 * pairs);
    frames_in_column_.resize(2 * pairs);
    for (std::size_t i = 0; i < pairs; ++i) {
      columns_[i] = columns_[2 * i];
      frames_in_column_[i] = frames_in_column_[2 * i];
      merge(columns_[2 * i + 1], frames_in_column_[2 * i + 1], columns_[i], frames_in_column_[i]);
    }
    columns_.resize(pairs);
    frames_in_column_.resize(pairs);
  }
  const auto index = static_cast<std::size_t>(std::max(time_s, 0.0) / column_s_);
  columns_.resize(std::max(columns_.size(), index + 1));
  frames_in_column_.resize(columns_.size());
  merge(power, 1, columns_[index], frames_in_column_[index]);
}

}  // namespace speechprivacy::redact
