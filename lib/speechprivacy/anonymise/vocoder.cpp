#include "speechprivacy/anonymise/vocoder.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "speechprivacy/spectral/stft.h"

namespace speechprivacy {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
// Seven pulses in a hop.
constexpr float kHighestPitchHz = 430;

}  // namespace

Vocoder::Pulses Vocoder::next_pulses(float pitch_hz) {
  const float cycles = std::min(pitch_hz, kHighestPitchHz) * kNominalHopMs / 1000;
  // The window passes half the power of the pulses of two hops.
  Pulses pulses{.amplitude = 1 / std::sqrt(cycles)};
  while (cycles_to_next_pulse_ < cycles) {
    pulses.times[pulses.count++] = cycles_to_next_pulse_ / cycles;
    cycles_to_next_pulse_ += 1;
  }
  cycles_to_next_pulse_ -= cycles;
  return pulses;
}

// In the spectrum, a pulse can fall between two samples at any rate.
void Vocoder::add_pulses(const Pulses& pulses, float hop, Bins& excitation) const {
  for (const float time : std::span(pulses.times).first(pulses.count)) {
    const Bin turn = std::polar(1.0F, -kPi * (hop + time));
    Bin value = pulses.amplitude * std::sin(kPi * (hop + time) / 2);
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      excitation[bin] += value;
      value = times(value, turn);
    }
  }
}

// A vocal tract rings after each pulse and not before, which folding the cepstrum reproduces.
std::span<const Bin> Vocoder::minimum_phase(std::span<const float> log_power) {
  std::ranges::copy(log_power, fft_.bins().begin());
  fft_.bins().back() = log_power.back();
  fft_.inverse();
  const std::span<float> cepstrum = fft_.samples();
  const float scale = 1 / static_cast<float>(cepstrum.size());
  for (std::size_t i = 0; i < bins_; ++i) {
    cepstrum[i] *= scale;
    cepstrum[bins_ + i] = 0;
  }
  cepstrum[0] /= 2;
  fft_.forward();
  return fft_.bins();
}

void Vocoder::add_to(std::span<Bin> spectrum, const VocoderFrame& frame) {
  const auto& [pitch_hz, log_power, aperiodicity] = frame;
  Bins excitation{};
  add_pulses(earlier_pulses_, 0, excitation);
  earlier_pulses_ = next_pulses(pitch_hz);
  add_pulses(earlier_pulses_, 1, excitation);

  const std::span<const Bin> log_response = minimum_phase(std::span(log_power).first(bins_));
  std::array<float, kVoiceBins> noise{};
  // The first two bins lie under any voice.
  for (std::size_t bin = 2; bin < bins_; ++bin) {
    const float magnitude = std::exp(log_response[bin].real());
    noise[bin] = magnitude * std::sqrt(kOverlapPowerLoss * aperiodicity[bin]);
    if (aperiodicity[bin] < 1) {
      const float periodic = magnitude * std::sqrt(1 - aperiodicity[bin]);
      spectrum[bin] += times(excitation[bin], std::polar(periodic, log_response[bin].imag()));
    }
  }
  random_.add_noise(std::span(noise).first(bins_), spectrum);
}

}  // namespace speechprivacy
