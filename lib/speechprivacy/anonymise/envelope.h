#pragma once

#include <array>
#include <cstddef>
#include <numbers>
#include <span>

namespace speechprivacy {

// The natural logarithm of power, at equal steps in mel from 0 to 8 kHz.
inline constexpr std::size_t kEnvelopePoints = 49;
using Envelope = std::array<float, kEnvelopePoints>;

inline constexpr float kLogPowerPerDb = std::numbers::ln10_v<float> / 10;

// Where each point lies, in bins.
const Envelope& envelope_places();

// The mean of voiced frames over the training talkers, at level 0.
const Envelope& average_envelope();

// The mean from 0.2 to 3 kHz, which every channel carries.
float level_of(const Envelope& envelope);

// The logarithm of the power of the whole frame, but for a constant.
float loudness_of(const Envelope& envelope);

// Straight lines between `knots` times `scale`, which lie at equal steps.
Envelope envelope_through(std::span<const float> knots, float scale);

// Too coarse to hold harmonics that are `spacing` bins apart. Each point is read at `scale` times
// its place. `power` is by bin, for at most `kVoiceBins`.
Envelope measure_envelope(std::span<const float> power, float spacing, float scale);

// Gives every bin a value, from points that lie at `places`.
void spread_envelope(const Envelope& envelope, const Envelope& places, std::span<float> bins);

}  // namespace speechprivacy
