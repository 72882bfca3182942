#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {

// Turns a run of frames into a mono signal. Each call writes the hop with which its frame starts.
class OverlapAdd {
 public:
  // `stft` must outlive this.
  explicit OverlapAdd(Stft& stft) : stft_(stft), tail_(stft.hop_samples()) {}

  void add(std::span<const Bin> spectrum, std::span<float> hop) {
    RealFft::Samples room;
    const std::span<const float> frame = stft_.synthesise(spectrum, room);
    with_wide_vectors([&] {
      std::transform(tail_.begin(), tail_.end(), frame.begin(), hop.begin(), std::plus());
    });
    std::ranges::copy(frame.last(tail_.size()), tail_.begin());
  }

  void add_silence(std::span<float> hop) {
    std::ranges::copy(tail_, hop.begin());
    std::ranges::fill(tail_, 0.0F);
  }

 private:
  Stft& stft_;
  std::vector<float> tail_;
};

}  // namespace speechprivacy
