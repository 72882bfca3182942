#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "speechprivacy/anonymise/voice.h"
#include "speechprivacy/scrub/random.h"

namespace speechprivacy {

struct VocoderFrame {
  float pitch_hz = 0;
  // By bin: the natural logarithm of the power, and the share of it that is noise.
  std::array<float, kVoiceBins> log_power{};
  std::array<float, kVoiceBins> aperiodicity{};
};

// Builds speech from pulses and noise, shaped by an envelope. No sample of the talker is in it.
class Vocoder {
 public:
  // Makes `bins`, at most `kVoiceBins`. `random` must outlive this.
  Vocoder(std::size_t bins, Random& random) : random_(random), bins_(bins), fft_(2 * bins) {}

  void add_to(std::span<Bin> spectrum, const VocoderFrame& frame);

 private:
  using Bins = std::array<Bin, kVoiceBins>;

  // Times within one hop, from 0 to 1.
  struct Pulses {
    std::array<float, 8> times{};
    std::size_t count = 0;
    float amplitude = 0;
  };

  Pulses next_pulses(float pitch_hz);
  void add_pulses(const Pulses& pulses, float hop, Bins& excitation) const;
  // The logarithm of the response. Valid until the next call.
  std::span<const Bin> minimum_phase(std::span<const float> log_power);

  Random& random_;
  std::size_t bins_;
  Fft fft_;
  Pulses earlier_pulses_;
  float cycles_to_next_pulse_ = 0;
};

}  // namespace speechprivacy
