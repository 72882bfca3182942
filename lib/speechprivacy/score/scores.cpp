#include "speechprivacy/score/scores.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <stdexcept>
#include <vector>

#include "speechprivacy/score/resample.h"
#include "speechprivacy/spectral/fft.h"
#include "speechprivacy/stream/format.h"
#include "speechprivacy/stream/sums.h"
#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

constexpr int kRateHz = 10000;
constexpr std::size_t kFrame = 256;
constexpr std::size_t kHop = kFrame / 2;
constexpr std::size_t kTransform = 512;
constexpr std::size_t kThirdOctaves = 15;
constexpr double kLowestCentreHz = 150;
constexpr std::size_t kSegmentFrames = 30;
// Frames more than 40 dB under the loudest are pauses.
constexpr float kPausePowerRatio = 1e-4F;
// STOI counts no distortion beyond a signal-to-distortion ratio of -15 dB.
constexpr float kClipRatio = 1 + 5.623413F;

using Signal = std::vector<float>;
using Frame = std::array<float, kFrame>;
using Envelopes = std::array<Signal, kThirdOctaves>;
using Row = std::array<float, kSegmentFrames>;
using Segment = std::array<Row, kThirdOctaves>;

std::size_t frames_in(const Signal& signal) {
  return signal.size() > kFrame ? (signal.size() - kFrame + kHop - 1) / kHop : 0;
}

Frame windowed(const Signal& signal, std::size_t frame) {
  static const Frame hann = [] {
    Frame window;
    for (std::size_t i = 0; i < kFrame; ++i) {
      const double taper = std::sin(std::numbers::pi * static_cast<double>(i + 1) / (kFrame + 1));
      window[i] = static_cast<float>(taper * taper);
    }
    return window;
  }();
  Frame samples;
  for (std::size_t i = 0; i < kFrame; ++i) {
    samples[i] = hann[i] * signal[frame * kHop + i];
  }
  return samples;
}

std::vector<std::size_t> spoken_frames(const Signal& speech) {
  Signal powers(frames_in(speech));
  float loudest = 0;
  for (std::size_t frame = 0; frame < powers.size(); ++frame) {
    const Frame samples = windowed(speech, frame);
    powers[frame] = dot(samples, samples);
    loudest = std::max(loudest, powers[frame]);
  }
  std::vector<std::size_t> spoken;
  for (std::size_t frame = 0; frame < powers.size(); ++frame) {
    if (powers[frame] > kPausePowerRatio * loudest) {
      spoken.push_back(frame);
    }
  }
  return spoken;
}

Signal joined(const Signal& signal, const std::vector<std::size_t>& frames) {
  Signal result((frames.size() + 1) * kHop);
  for (std::size_t place = 0; place < frames.size(); ++place) {
    const Frame samples = windowed(signal, frames[place]);
    for (std::size_t i = 0; i < kFrame; ++i) {
      result[place * kHop + i] += samples[i];
    }
  }
  return result;
}

Envelopes third_octave_envelopes(const Signal& signal) {
  std::array<std::size_t, kThirdOctaves + 1> edges{};
  for (std::size_t band = 0; band < edges.size(); ++band) {
    const double edge_hz = kLowestCentreHz * std::exp2((static_cast<double>(band) - 0.5) / 3);
    edges[band] = std::lround(edge_hz * kTransform / kRateHz);
  }
  Fft fft(kTransform);
  Envelopes envelopes;
  for (std::size_t frame = 0; frame < frames_in(signal); ++frame) {
    std::ranges::fill(fft.samples(), 0.0F);
    std::ranges::copy(windowed(signal, frame), fft.samples().begin());
    fft.forward();
    for (std::size_t band = 0; band < kThirdOctaves; ++band) {
      const auto parts = parts_of(fft.bins().subspan(edges[band], edges[band + 1] - edges[band]));
      envelopes[band].push_back(std::sqrt(dot(parts, parts)));
    }
  }
  return envelopes;
}

Segment segment_at(const Envelopes& envelopes, std::size_t first_frame) {
  Segment segment;
  for (std::size_t band = 0; band < kThirdOctaves; ++band) {
    std::copy_n(&envelopes[band][first_frame], kSegmentFrames, segment[band].begin());
  }
  return segment;
}

float inverse_root(float power) { return power > 0 ? 1 / std::sqrt(power) : 0; }

// To zero mean and unit length. A constant row correlates with nothing, and becomes zero.
Row standardised(Row row) {
  const float mean = sum_of(row) / kSegmentFrames;
  for (float& value : row) {
    value -= mean;
  }
  const float scale = inverse_root(dot(row, row));
  for (float& value : row) {
    value *= scale;
  }
  return row;
}

double stoi_of(const Segment& speech, const Segment& heard) {
  double sum = 0;
  for (std::size_t band = 0; band < kThirdOctaves; ++band) {
    const float gain =
        std::sqrt(dot(speech[band], speech[band])) * inverse_root(dot(heard[band], heard[band]));
    Row clipped;
    for (std::size_t frame = 0; frame < kSegmentFrames; ++frame) {
      clipped[frame] = std::min(gain * heard[band][frame], kClipRatio * speech[band][frame]);
    }
    sum += dot(standardised(speech[band]), standardised(clipped));
  }
  return sum / kThirdOctaves;
}

// Standardised along time, then across bands.
Segment doubly_standardised(Segment segment) {
  Row means{};
  for (Row& row : segment) {
    row = standardised(row);
    std::ranges::transform(row, means, means.begin(),
                           [](float x, float mean) { return mean + x / kThirdOctaves; });
  }
  Row scales{};
  for (Row& row : segment) {
    std::ranges::transform(row, means, row.begin(), std::minus());
    std::ranges::transform(row, scales, scales.begin(),
                           [](float x, float power) { return power + x * x; });
  }
  std::ranges::transform(scales, scales.begin(), inverse_root);
  for (Row& row : segment) {
    std::ranges::transform(row, scales, row.begin(), std::multiplies());
  }
  return segment;
}

double estoi_of(const Segment& speech, const Segment& heard) {
  const Segment a = doubly_standardised(speech);
  const Segment b = doubly_standardised(heard);
  double sum = 0;
  for (std::size_t band = 0; band < kThirdOctaves; ++band) {
    sum += dot(a[band], b[band]);
  }
  return sum / kSegmentFrames;
}

void require_equal_lengths(std::span<const float> a, std::span<const float> b) {
  if (a.size() != b.size()) {
    throw std::invalid_argument("signals to compare must be equally long");
  }
}

}  // namespace

Intelligibility intelligibility(std::span<const float> speech, std::span<const float> heard,
                                int rate_hz) {
  require_equal_lengths(speech, heard);
  checked({rate_hz, 1});
  const Signal reference = resample_for_scoring(speech, rate_hz, kRateHz);
  const std::vector<std::size_t> spoken = spoken_frames(reference);
  if (spoken.size() <= kSegmentFrames) {
    throw std::invalid_argument("the clean speech holds less than 0.4 s of sound");
  }
  const Envelopes clean = third_octave_envelopes(joined(reference, spoken));
  const Envelopes other =
      third_octave_envelopes(joined(resample_for_scoring(heard, rate_hz, kRateHz), spoken));

  Intelligibility mean;
  const std::size_t segments = clean[0].size() - kSegmentFrames + 1;
  for (std::size_t first = 0; first < segments; ++first) {
    const Segment a = segment_at(clean, first);
    const Segment b = segment_at(other, first);
    mean.stoi += stoi_of(a, b) / static_cast<double>(segments);
    mean.estoi += estoi_of(a, b) / static_cast<double>(segments);
  }
  return mean;
}

template <class Real>
void IntactnessMeter::add(std::span<const Real> background, std::span<const Real> heard) {
  with_wide_vectors([&] {
    product_ += dot<double, Real>(background, heard);
    background_energy_ += dot<double, Real>(background, background);
    heard_energy_ += dot<double, Real>(heard, heard);
  });
}

template void IntactnessMeter::add(std::span<const float>, std::span<const float>);
template void IntactnessMeter::add(std::span<const double>, std::span<const double>);

double background_intactness(std::span<const float> background, std::span<const float> heard) {
  require_equal_lengths(background, heard);
  IntactnessMeter meter;
  meter.add(background, heard);
  return meter.value();
}

}  // namespace speechprivacy
