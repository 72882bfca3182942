#include "speechprivacy/spatial/reference.h"

#include <algorithm>

#include "speechprivacy/spatial/dead_channel.h"
#include "speechprivacy/stream/sums.h"
#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

// A memory of about one second.
constexpr float kRate = 0.016F;
// Against the loudest channel, one loses its place at -20 dB and wins it at -14 dB.
constexpr float kLosingPowerRatio = 0.01F;
constexpr float kWinningPowerRatio = 0.04F;
// Longer than a faulty hop lasts.
constexpr std::size_t kFramesToDie = 4;

}  // namespace

void ReferenceChannel::process(std::span<const Spectrum> channels, bool during_speech) {
  std::array<float, kMaxChannels> now{};
  with_wide_vectors([&] {
    std::ranges::transform(channels, now.begin(), [](const Spectrum& channel) {
      return dot(parts_of(channel), parts_of(channel));
    });
  });
  const bool dead = now[index_] < kDeadPowerRatio * *std::ranges::max_element(now);
  frames_dead_ = dead ? frames_dead_ + 1 : 0;
  if (frames_dead_ >= kFramesToDie) {
    power_ = now;
  } else if (!during_speech) {
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
      power_[channel] += kRate * (now[channel] - power_[channel]);
    }
  }
  const float loudest = *std::ranges::max_element(power_);
  const auto qualifies = [&](std::size_t channel) {
    return power_[channel] >=
           (channel == index_ ? kLosingPowerRatio : kWinningPowerRatio) * loudest;
  };
  std::size_t first = 0;
  while (!qualifies(first)) {
    ++first;
  }
  index_ = first;
}

}  // namespace speechprivacy
