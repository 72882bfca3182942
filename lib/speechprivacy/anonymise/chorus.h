#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/anonymise/voice.h"

namespace speechprivacy {

// Örnberg's voice disguise (2024): three copies of the sound, shifted in pitch by
// 3/5, 17/10 and 11/5. It does not remove words, and shifting back largely undoes it.
class Chorus final : public Voice {
 public:
  explicit Chorus(std::size_t bins);

  void add_to(std::span<Bin> spectrum, std::span<const Bin> speech) override;

 private:
  static constexpr std::array<float, 3> kRatios{3.0F / 5, 17.0F / 10, 11.0F / 5};

  void shift_partial(std::size_t first, std::size_t peak, std::size_t end, std::span<Bin> shifted);

  Spectrum spectrum_;
  Spectrum previous_;
  std::vector<float> power_;
  // For each copy and bin, how far its phase has run ahead of the input's.
  std::array<std::vector<float>, kRatios.size()> phase_leads_;
};

}  // namespace speechprivacy
