#include "speechprivacy/anonymise/voice_changer.h"

#include <algorithm>

#include "speechprivacy/anonymise/chorus.h"
#include "speechprivacy/anonymise/mcadams.h"
#include "speechprivacy/anonymise/resynth.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

// 3 dB a second, so that a fainter talker is soon heard.
constexpr float kPeakDecay = 0.989F;
// A pause is at least 23 dB under the peak.
constexpr float kPauseEnergyRatio = 0.005F;

std::unique_ptr<Voice> make_voice(VoiceMethod method, std::size_t bins, Random& random) {
  switch (method) {
    case VoiceMethod::kChorus:
      return std::make_unique<Chorus>(bins);
    case VoiceMethod::kMcAdams:
      return std::make_unique<McAdams>(bins, random);
    default:
      return std::make_unique<Resynth>(bins, random);
  }
}

}  // namespace

VoiceChanger::VoiceChanger(VoiceMethod method, std::size_t bins, Random& random)
    : voice_(make_voice(method, bins, random)) {
  voice_->start_turn();
}

void VoiceChanger::add_to(std::span<Bin> spectrum, std::span<const Bin> speech) {
  const float energy = dot(parts_of(speech), parts_of(speech));
  if (energy > kPauseEnergyRatio * peak_energy_) {
    if (quiet_frames_ == kPauseFrames) {
      voice_->start_turn();
    }
    peak_energy_ = std::max(kPeakDecay * peak_energy_, energy);
    quiet_frames_ = 0;
  } else {
    rest();
  }
  voice_->add_to(spectrum, speech);
}

void VoiceChanger::rest() {
  peak_energy_ *= kPeakDecay;
  quiet_frames_ = std::min(quiet_frames_ + 1, kPauseFrames);
}

}  // namespace speechprivacy
