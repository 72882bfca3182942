#include "speechprivacy/anonymise/pseudo_voice.h"

#include <algorithm>
#include <cmath>

#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

// Words are told apart between these points, 310 Hz and 3 kHz. Outside them lies voice quality.
constexpr std::size_t kFirstWordPoint = 7;
constexpr std::size_t kLastWordPoint = 32;
constexpr float kAccentBelow = 2.2F;
constexpr float kAccentWithin = 0.3F;
constexpr float kAccentAbove = 1.0F;
constexpr float kColourDb = 10;
constexpr float kWarpOctaves = 0.14F;
constexpr float kTractOctaves = 0.1F;
// Makes up for the contrast that smoothing takes from the formants.
constexpr float kSharpening = 0.2F;
constexpr std::size_t kUnsharpenedCosines = 3;
// A band that the channel lacks holds only noise, which must not come up to a voice's level.
constexpr float kLargestBoostDb = 16;
// A tone language needs the talker's intonation for its words. A random melody covers the rest.
constexpr float kIntonationWeight = 0.5F;
constexpr float kMelodyWeight = 0.9F;

// The first rows of an orthonormal cosine transform, and the usual spread of their coefficients.
struct Cosines {
  std::array<Envelope, PseudoVoice::kFeatures + 1> rows{};
  std::array<float, PseudoVoice::kFeatures + 1> spreads{};
};

const Cosines& cosines() {
  static const Cosines table = [] {
    Cosines made;
    for (std::size_t row = 0; row < made.rows.size(); ++row) {
      const auto order = static_cast<float>(row);
      made.spreads[row] = 8 / std::pow(order + 1.5F, 0.85F);
      for (std::size_t i = 0; i < kEnvelopePoints; ++i) {
        const float place = (static_cast<float>(i) + 0.5F) / kEnvelopePoints;
        made.rows[row][i] = std::sqrt((row == 0 ? 1.0F : 2.0F) / kEnvelopePoints) *
                            std::cos(std::numbers::pi_v<float> * order * place);
      }
    }
    return made;
  }();
  return table;
}

template <std::size_t kKnots>
Envelope random_curve(Random& random, float reach) {
  std::array<float, kKnots> knots;
  std::ranges::generate(knots, [&] { return random.uniform(-1, 1); });
  return envelope_through(knots, reach);
}

}  // namespace

PseudoVoice::PseudoVoice(Random& random)
    : pitch_octaves_(random.uniform(-0.9F, 0.9F)),
      pitch_range_octaves_(random.uniform(0.1F, 0.25F)),
      breathiness_(0.4F * std::pow(random.uniform(0, 1), 2.0F)),
      breathy_above_bins_(random.uniform(2500, 5500) / kNominalBinHz) {
  // Made now, so that no frame has to.
  cosines();
  const float scale =
      tract_scale(pitch_octaves_) * std::exp2(kTractOctaves * random.uniform(-1, 1));
  const Envelope warp = random_curve<8>(random, kWarpOctaves);
  const Envelope colour = random_curve<17>(random, kColourDb * kLogPowerPerDb);
  for (Envelope& accent : accent_) {
    accent = random_curve<17>(random, 1);
  }
  for (std::size_t i = 0; i < kEnvelopePoints; ++i) {
    places_[i] = envelope_places()[i] * scale * std::exp2(warp[i]);
    spectrum_[i] = average_envelope()[i] + colour[i];
    for (Envelope& accent : accent_) {
      accent[i] *=
          i < kFirstWordPoint ? kAccentBelow : (i > kLastWordPoint ? kAccentAbove : kAccentWithin);
    }
  }
}

Envelope PseudoVoice::accented(Envelope shape) const {
  std::fill_n(shape.begin(), kFirstWordPoint, float{shape[kFirstWordPoint]});
  Envelope result;
  std::ranges::transform(shape, result.begin(),
                         [](float value) { return (1 + kSharpening) * value; });
  const auto add = [&](float weight, const Envelope& curve) {
    for (std::size_t i = 0; i < kEnvelopePoints; ++i) {
      result[i] += weight * curve[i];
    }
  };
  const Cosines& table = cosines();
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const float feature = dot(shape, table.rows[row]);
    if (row < kUnsharpenedCosines) {
      add(-kSharpening * feature, table.rows[row]);
    }
    if (row > 0) {
      add(std::tanh(feature / table.spreads[row]), accent_[row - 1]);
    }
  }
  return result;
}

float PseudoVoice::next_pitch_hz(const Articulation& articulation, Random& random) {
  // Smoothing takes out jitter and creak, and the tracker's slips.
  intonation_ += 0.35F * articulation.periodicity * (articulation.intonation - intonation_);
  if (--frames_to_next_target_ < 0) {
    frames_to_next_target_ = random.uniform(8, 25);
    melody_target_ = random.uniform(-1.7F, 1.7F);
  }
  melody_ += 0.12F * (melody_target_ - melody_);
  return kMiddlePitchHz *
         std::exp2(pitch_octaves_ + pitch_range_octaves_ * (kIntonationWeight * intonation_ +
                                                            kMelodyWeight * melody_));
}

VocoderFrame PseudoVoice::say(const Articulation& articulation, const Envelope& talker_spectrum,
                              Random& random) {
  Envelope envelope = accented(articulation.shape);
  for (std::size_t i = 0; i < kEnvelopePoints; ++i) {
    envelope[i] += std::min(spectrum_[i], talker_spectrum[i] + kLargestBoostDb * kLogPowerPerDb);
  }
  const float gain = articulation.loudness - loudness_of(envelope);
  std::ranges::transform(envelope, envelope.begin(), [&](float value) { return value + gain; });

  VocoderFrame frame{.pitch_hz = next_pitch_hz(articulation, random)};
  spread_envelope(envelope, places_, frame.log_power);
  const float voiced = articulation.periodicity * (1 - breathiness_);
  for (int bin = 0; bin < static_cast<int>(kVoiceBins); ++bin) {
    const float height = static_cast<float>(bin) / breathy_above_bins_;
    frame.aperiodicity[bin] = 1 - voiced / (1 + height * height * height * height);
  }
  return frame;
}

}  // namespace speechprivacy
