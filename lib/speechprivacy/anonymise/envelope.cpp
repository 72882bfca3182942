#include "speechprivacy/anonymise/envelope.h"

#include <algorithm>
#include <cmath>

#include "speechprivacy/anonymise/voice.h"
#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

constexpr float kLeastPower = 1e-20F;
constexpr float kMelCornerBins = 700 / kNominalBinHz;

// Fine detail in the upper formants tells much of the talker and little of the words.
float resolution_at(float bin) { return std::max(4.0F, bin * (0.08F + bin / 1280)); }

}  // namespace

const Envelope& envelope_places() {
  static const Envelope places = [] {
    Envelope bins;
    for (std::size_t i = 0; i < bins.size(); ++i) {
      const float mel = static_cast<float>(i) / (kEnvelopePoints - 1);
      bins[i] = kMelCornerBins * (std::pow(1 + kVoiceBins / kMelCornerBins, mel) - 1);
    }
    return bins;
  }();
  return places;
}

const Envelope& average_envelope() {
  static constexpr std::array<float, 13> kDb{17, 17,  14,  7,   -2,  -5, -6,
                                             -8, -10, -13, -19, -23, -25};
  static const Envelope average = envelope_through(kDb, kLogPowerPerDb);
  return average;
}

float level_of(const Envelope& envelope) {
  const auto telephone = std::span(envelope).subspan<5, 28>();
  return sum_of(telephone) / telephone.size();
}

float loudness_of(const Envelope& envelope) {
  const Envelope& places = envelope_places();
  float power = kLeastPower;
  for (std::size_t i = 0; i < envelope.size(); ++i) {
    power += (places[i] + kMelCornerBins) * std::exp(envelope[i]);
  }
  return std::log(power);
}

Envelope envelope_through(std::span<const float> knots, float scale) {
  Envelope curve;
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const float place = static_cast<float>(i * (knots.size() - 1)) / (kEnvelopePoints - 1);
    const std::size_t left = std::min(static_cast<std::size_t>(place), knots.size() - 2);
    curve[i] = scale * std::lerp(knots[left], knots[left + 1], place - static_cast<float>(left));
  }
  return curve;
}

Envelope measure_envelope(std::span<const float> power, float spacing, float scale) {
  std::array<double, kVoiceBins + 1> sums{};
  for (std::size_t bin = 0; bin < power.size(); ++bin) {
    sums[bin + 1] = sums[bin] + power[bin];
  }
  const auto sum_below = [&](float place) {
    const float from_edge = place + 0.5F;
    const std::size_t bin = std::min(static_cast<std::size_t>(from_edge), power.size() - 1);
    return sums[bin] + double{from_edge - static_cast<float>(bin)} * power[bin];
  };
  const Envelope& places = envelope_places();
  const float top = static_cast<float>(power.size()) - 0.5F;
  Envelope envelope;
  for (std::size_t i = 0; i < envelope.size(); ++i) {
    // A whole number of harmonics has the same power wherever it starts.
    const float width = spacing * std::max(1.0F, std::round(resolution_at(places[i]) / spacing));
    const float low = std::max(std::min(places[i] * scale - width / 2, top - width), spacing / 2);
    const auto density = static_cast<float>(sum_below(low + width) - sum_below(low)) / width;
    envelope[i] = std::log(std::max(density, kLeastPower));
  }
  return envelope;
}

void spread_envelope(const Envelope& envelope, const Envelope& places, std::span<float> bins) {
  std::size_t left = 0;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    const auto place = static_cast<float>(bin);
    while (left + 2 < places.size() && places[left + 1] <= place) {
      ++left;
    }
    const float share = std::min((place - places[left]) / (places[left + 1] - places[left]), 1.0F);
    bins[bin] = envelope[left] + share * (envelope[left + 1] - envelope[left]);
  }
}

}  // namespace speechprivacy
