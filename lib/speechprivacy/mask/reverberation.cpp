#include "speechprivacy/mask/reverberation.h"

#include <cmath>

namespace speechprivacy {
namespace {

// No two share a small multiple, so echoes do not pile up.
constexpr std::array kDelaysMs{17.3, 21.1, 25.7, 30.7, 35.9, 41.9, 47.9, 55.7};
// The tail ends here, at -140 dB, so that silence becomes exact.
constexpr float kFaintest = 1e-7F;

}  // namespace

Reverberation::Reverberation(int rate_hz, int decay_ms) {
  if (decay_ms == 0) {
    return;
  }
  double mean_power_gain = 0;
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    lines_[i].samples.resize(std::lround(kDelaysMs[i] * rate_hz / 1000));
    lines_[i].gain = static_cast<float>(std::pow(10, -3 * kDelaysMs[i] / decay_ms));
    mean_power_gain += std::pow(lines_[i].gain, 2) / kDelaysMs.size();
  }
  output_gain_ = static_cast<float>(std::sqrt((1 - mean_power_gain) / kDelaysMs.size()));
}

void Reverberation::process(std::span<float> samples) {
  if (output_gain_ == 0) {
    return;
  }
  for (float& sample : samples) {
    float heard = 0;
    float sum = 0;
    for (const Line& line : lines_) {
      heard = line.samples[line.next] - heard;
      sum += line.gain * line.samples[line.next];
    }
    // A Householder reflection, which mixes the lines and loses nothing.
    const float shared = sample - 2 * sum / kDelaysMs.size();
    for (Line& line : lines_) {
      const float fed = line.gain * line.samples[line.next] + shared;
      line.samples[line.next] = std::abs(fed) < kFaintest ? 0 : fed;
      line.next = line.next + 1 == line.samples.size() ? 0 : line.next + 1;
    }
    sample = output_gain_ * heard;
  }
}

}  // namespace speechprivacy
