#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/detect/analyser.h"

namespace speechprivacy {

// The talkers in the analyser's frame: each cell, weighted by the share that is not background.
class SpeechEstimate {
 public:
  // Both references must outlive this.
  SpeechEstimate(const Analyser& analyser, Stft& stft)
      : analyser_(analyser), stft_(stft), gains_(stft.bins()), speech_(stft.bins()) {}

  // For each new frame.
  void weigh(const Bands& background_share);

  // Each is valid until the next call.
  std::span<const Bin> in_downmix();
  std::span<const Bin> in_channel(std::size_t channel);

 private:
  std::span<const Bin> weighted(std::span<const Bin> mixture);

  const Analyser& analyser_;
  Stft& stft_;
  std::vector<float> gains_;
  Spectrum speech_;
};

}  // namespace speechprivacy
