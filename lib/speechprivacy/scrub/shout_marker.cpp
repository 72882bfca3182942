#include "speechprivacy/scrub/shout_marker.h"

#include <algorithm>

#include "speechprivacy/detect/analyser.h"
#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

// Talk has most of its power below 625 Hz, and a raised voice from there to 4 kHz.
constexpr std::size_t kLowBands = 20;
constexpr std::size_t kOneBinBands = 64;
constexpr std::size_t kVoiceBands = 96;
// A shout is also over -16 dBFS, and 5 dB over the loudest talk of about the last half minute.
constexpr float kLeastShoutPower = 0.025F;
constexpr float kLeastOverTalk = 3;
// A closed vowel keeps its power low down even when shouted, so over -13 dBFS less must be high.
constexpr float kVeryLoudPower = 0.05F;
constexpr float kVeryLoudHighToLow = 0.2F;
// Not at once, or the start of a shout would count as the talk that the rest must top.
constexpr float kTalkRate = 0.2F;
constexpr float kTalkDecay = 0.999F;
// Through an intercom every voice is thin. One that stays raised soon counts as the usual talk.
constexpr float kRaisedTalkRate = 0.02F;
constexpr float kRate = 0.2F;
// The burst is 6 dB under the least that counts as a shout. It lasts as long as the gate holds,
// which bridges syllables.
constexpr float kBurstShare = 0.25F;
constexpr std::size_t kBurstFrames = Analyser::kHoldFrames;
// The sum over the bins of a sound at full scale.
constexpr float kFullScale = kUnitNoiseBinPower * kNetworkBins;

}  // namespace

void ShoutMarker::hear(const Bands& power, const Bands& background_share) {
  const auto speech_in = [&](std::size_t first, std::size_t end) {
    return sum_over<float>(end - first, [&](std::size_t i) {
      return (1 - background_share[first + i]) * power[first + i];
    });
  };
  low_power_ += kRate / kFullScale * speech_in(0, kLowBands);
  high_power_ += kRate / kFullScale *
                 (speech_in(kLowBands, kOneBinBands) + 2 * speech_in(kOneBinBands, kVoiceBands));
}

void ShoutMarker::add_to(Bands& fill_power) {
  const float least = std::max(kLeastShoutPower, kLeastOverTalk * loudest_talk_);
  const float power = low_power_ + high_power_;
  if (high_power_ > (power > kVeryLoudPower ? kVeryLoudHighToLow : 1) * low_power_) {
    if (power > least) {
      burst_power_ = frames_left_ > 0 ? burst_power_ : kBurstShare * least;
      frames_left_ = kBurstFrames;
    }
    loudest_talk_ += kRaisedTalkRate * std::max(power - loudest_talk_, 0.0F);
  } else if (frames_left_ == 0) {
    loudest_talk_ += kTalkRate * std::max(power - loudest_talk_, 0.0F);
  }
  if (frames_left_ > 0) {
    --frames_left_;
    for (std::size_t band = kLowBands; band < kOneBinBands; ++band) {
      fill_power[band] += burst_power_ * kFullScale / (kOneBinBands - kLowBands);
    }
  }
  low_power_ *= 1 - kRate;
  high_power_ *= 1 - kRate;
  loudest_talk_ *= kTalkDecay;
}

void ShoutMarker::rest() {
  low_power_ = high_power_ = 0;
  frames_left_ = 0;
  loudest_talk_ *= kTalkDecay;
}

}  // namespace speechprivacy
