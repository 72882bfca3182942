#pragma once

#include <cstdint>

#include "speechprivacy/anonymise/voice_changer.h"
#include "speechprivacy/spatial/downmix.h"
#include "speechprivacy/spectral/resynthesis.h"
#include "speechprivacy/stream/hop_processor.h"

namespace speechprivacy {

// Changes the voice in the downmix, and sends that on every channel. Input counts as speech, and
// passes untouched only where it is marked as no speech.
class Anonymiser final : public HopProcessor {
 public:
  static constexpr std::size_t kLatencyHops = 2;

  // `seed` is as in PrivacyFilter.
  Anonymiser(const AudioFormat& format, VoiceMethod method, std::uint64_t seed = 0);

 private:
  void process_hop(const Hop& hop) override;

  Stft stft_;
  Random random_;
  InputHistory input_;
  Downmix downmix_;
  VoiceChanger voice_;
  Resynthesis resynthesis_;
  Spectrum speech_;
  Spectrum changed_;
};

}  // namespace speechprivacy
