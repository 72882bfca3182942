#include "speechprivacy/adaptive/noise_identifier.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

// In bins of 31.25 Hz.
constexpr std::array<std::size_t, kOctaves + 1> kOctaveEdges{0, 3, 6, 12, 23, 46, 91, 182, 256};

template <class Density>
NoiseTemplate synthesised(const char* name, IcaMethod method, Density density) {
  NoiseTemplate noise{name, method};
  for (std::size_t octave = 0; octave < kOctaves; ++octave) {
    double power = 0;
    for (std::size_t bin = kOctaveEdges[octave]; bin < kOctaveEdges[octave + 1]; ++bin) {
      power += density((static_cast<double>(bin) + 0.5) * kNominalBinHz);
    }
    noise.levels_db[octave] = 10 * std::log10(power);
  }
  return noise;
}

double low_pass(double hz, double corner_hz, int order) {
  return 1 / (1 + std::pow(hz / corner_hz, 2 * order));
}

}  // namespace

std::vector<NoiseTemplate> built_in_templates() {
  using enum IcaMethod;
  return {
      synthesised("white", kKernel, [](double) { return 1.0; }),
      synthesised("pink", kFastIca, [](double hz) { return 1 / std::max(hz, 50.0); }),
      // A radio's voice channel.
      synthesised("hf", kFastIca,
                  [](double hz) { return (1 - low_pass(hz, 300, 2)) * low_pass(hz, 2700, 4); }),
      // The rumble in a cabin.
      synthesised("car", kKernel, [](double hz) { return low_pass(hz, 80, 2); }),
      // Machines in a hall.
      synthesised("factory", kKernel, [](double hz) { return low_pass(hz, 500, 1); }),
  };
}

namespace ica {
namespace {

// Three seconds of noise.
constexpr double kRememberedFrames = 72;
// A second template has to bring the distance down by this much, and to this share.
constexpr double kLeastGainOfSecond = 0.08;
constexpr double kDistanceShareWithSecond = 0.5;
// Up to 2 dB over the quietest frames.
constexpr float kSpeechlessProbability = 0.2F;
constexpr int kBlends = 10;

Octaves normalised(const Octaves& power) { return power / (power.sum() + 1e-300); }

// Between amplitude spectra of unit length.
double distance(const Octaves& a, const Octaves& b) {
  return (a.sqrt() - b.sqrt()).matrix().norm();
}

}  // namespace

NoiseIdentifier::NoiseIdentifier(int rate_hz, std::vector<NoiseTemplate> templates)
    : templates_(std::move(templates)),
      stft_(rate_hz),
      spectrum_(stft_.bins()),
      frame_(VarianceTest::frame_samples(rate_hz)) {
  for (std::size_t octave = 0; octave < kOctaves; ++octave) {
    const auto [first, end] = std::pair(kOctaveEdges[octave], kOctaveEdges[octave + 1]);
    reach_.data()[octave] = static_cast<double>(std::clamp(stft_.bins(), first, end) - first) /
                            static_cast<double>(end - first);
  }
}

void NoiseIdentifier::hear(const Eigen::Ref<const Eigen::VectorXf>& samples) {
  for (const float sample : samples) {
    frame_[filled_++] = sample;
    if (filled_ < frame_.size()) {
      continue;
    }
    filled_ = 0;
    const double variance = VarianceTest::variance_of(frame_, frame_.size());
    if (variance > 0 && test_.speech_probability(variance) < kSpeechlessProbability) {
      noise_frames_ = std::min(noise_frames_ + 1, kRememberedFrames);
      // As logarithms, so that the odd frame of faint speech counts for little.
      mean_log_ += ((normalised(octaves_of(frame_)) + 1e-12).log() - mean_log_) / noise_frames_;
      noise_ = normalised(mean_log_.exp());
    }
  }
}

Octaves NoiseIdentifier::octaves_of(std::span<const float> signal) {
  const std::size_t hop = stft_.hop_samples();
  const float offset = sum_of(signal) / static_cast<float>(signal.size());
  Octaves power = Octaves::Zero();
  for (; signal.size() >= 2 * hop; signal = signal.subspan(hop)) {
    stft_.analyse(signal.first(hop), signal.subspan(hop, hop), offset, spectrum_);
    for (std::size_t octave = 0; octave < kOctaves; ++octave) {
      const std::size_t end = std::min(kOctaveEdges[octave + 1], spectrum_.size());
      for (std::size_t bin = kOctaveEdges[octave]; bin < end; ++bin) {
        power.data()[octave] += std::norm(spectrum_[bin]);
      }
    }
  }
  return power;
}

Octaves NoiseIdentifier::shape_of(const NoiseTemplate& noise) const {
  return normalised(reach_ * Eigen::pow(10.0, Octaves::Map(noise.levels_db.data()) / 10));
}

NoiseVerdict NoiseIdentifier::verdict() const {
  NoiseVerdict verdict;
  Octaves::Map(verdict.levels_db.data()) = 10 * (noise_ / noise_.maxCoeff()).max(1e-12).log10();
  const auto distance_from = [&](const NoiseTemplate& noise) {
    return distance(noise_, shape_of(noise));
  };
  verdict.noise = &*std::ranges::min_element(templates_, {}, distance_from);

  const double alone = distance_from(*verdict.noise);
  double least = std::min(alone - kLeastGainOfSecond, alone * kDistanceShareWithSecond);
  for (const NoiseTemplate& stronger : templates_) {
    for (const NoiseTemplate& weaker : templates_) {
      const Octaves base = shape_of(stronger);
      const Octaves towards_weaker = shape_of(weaker) - base;
      for (int blend = 1; blend <= kBlends; ++blend) {
        const double together = distance(noise_, base + towards_weaker * blend / (2 * kBlends));
        if (together < least) {
          least = together;
          verdict.noise = &stronger;
          verdict.second_noise = &weaker;
        }
      }
    }
  }
  return verdict;
}

double NoiseIdentifier::distance_of(const Eigen::Ref<const Eigen::VectorXf>& signal) {
  return distance(noise_, normalised(octaves_of(std::span(signal.data(), signal.size()))));
}

}  // namespace ica
}  // namespace speechprivacy
