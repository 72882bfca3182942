#pragma once

#include <span>
#include <vector>

namespace speechprivacy {

// Resamples a whole signal without delay, through the filter that STOI's published figures rest
// on: a Kaiser-windowed sinc with 60 dB of rejection, cut off at half the lower rate. A sharper
// filter would change the top band of 8 kHz audio, and the scores with it.
std::vector<float> resample_for_scoring(std::span<const float> signal, int from_hz, int to_hz);

}  // namespace speechprivacy
