#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/spectral/resynthesis.h"
#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/hop_processor.h"
#include "speechprivacy/stream/input_history.h"

namespace speechprivacy {

// Örnberg's voice disguise (2024), for one channel: three copies of the sound, shifted in pitch by
// 3/5, 17/10 and 11/5. It does not remove words, and shifting back largely undoes it.
class Chorus final : public HopProcessor {
 public:
  explicit Chorus(int rate_hz);

 private:
  static constexpr std::array<float, 3> kRatios{3.0F / 5, 17.0F / 10, 11.0F / 5};

  void process_hop(std::span<const float> input, std::size_t real_samples,
                   std::span<float> output) override;
  void shift_partial(std::size_t first, std::size_t peak, std::size_t end);

  Stft stft_;
  InputHistory input_;
  Resynthesis resynthesis_;
  Spectrum spectrum_;
  Spectrum previous_;
  Spectrum shifted_;
  std::vector<float> power_;
  // For each copy and bin, how far its phase has run ahead of the input's.
  std::array<std::vector<float>, kRatios.size()> phase_leads_;
};

}  // namespace speechprivacy
