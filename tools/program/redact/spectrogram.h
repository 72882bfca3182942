#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/format.h"

namespace speechprivacy::redact {

// A spectrogram up to 8 kHz, of bounded size: whenever it is full, its columns become twice as
// wide.
class Spectrogram {
 public:
  static constexpr std::size_t kRows = 256;
  // Mean power in each bin, over the channels and the column's frames.
  using Column = std::array<float, kRows>;

  explicit Spectrogram(const AudioFormat& format);

  // The next interleaved samples, of which the first is `start_s` into the recording.
  void add(std::span<const float> samples, double start_s);

  const std::vector<Column>& columns() const { return columns_; }
  double column_s() const { return column_s_; }
  // How many of the rows lie under half the sample rate.
  std::size_t rows() const { return std::min(kRows, stft_.hop_samples()); }

 private:
  void add_frame(double time_s);

  AudioFormat format_;
  Stft stft_;
  // Two hops of each channel.
  std::vector<std::vector<float>> frames_;
  std::size_t filled_ = 0;
  Spectrum spectrum_;
  std::vector<Column> columns_;
  std::vector<float> frames_in_column_;
  double column_s_;
};

}  // namespace speechprivacy::redact
