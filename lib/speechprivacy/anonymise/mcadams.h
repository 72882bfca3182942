#pragma once

#include <array>
#include <cstddef>

#include "speechprivacy/anonymise/voice.h"
#include "speechprivacy/scrub/random.h"

namespace speechprivacy {

// The VoicePrivacy challenges' signal-processing baseline: the angle of each pole of a linear
// predictor is raised to a power, drawn for each turn. That moves the formants and keeps the pitch.
// Trying each power undoes it.
class McAdams final : public Voice {
 public:
  // `random` must outlive this.
  McAdams(std::size_t bins, Random& random);

  void start_turn() override;
  void add_to(std::span<Bin> spectrum, std::span<const Bin> speech) override;

  static constexpr int kOrder = 20;
  // Coefficients of rising powers of 1/z.
  using Polynomial = std::array<double, kOrder + 1>;

 private:
  // Valid until the next use of `fft_`.
  std::span<const Bin> response_of(const Polynomial& polynomial);

  Random& random_;
  std::size_t bins_;
  Fft fft_;
  double exponent_ = 1;
};

}  // namespace speechprivacy
