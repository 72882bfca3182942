#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "speechprivacy/anonymise/voice_changer.h"
#include "speechprivacy/mask/murmur.h"
#include "speechprivacy/privacy_filter.h"
#include "speechprivacy/scrub/scrubber.h"
#include "speechprivacy/scrub/shout_marker.h"
#include "speechprivacy/separate/separation.h"
#include "speechprivacy/spectral/overlap_add.h"
#include "speechprivacy/spectral/resynthesis.h"

namespace speechprivacy {

// The block diagram, a hop at a time: separate, gate, keep or replace, add a murmur or a voice.
class PrivacyPath {
 public:
  // Without an unmixer, only the reference channel is used.
  PrivacyPath(const AudioFormat& format, std::unique_ptr<Unmixer> unmixer, std::uint64_t seed);

  // Throws std::invalid_argument for a setting out of range.
  void apply(const PrivacySettings& settings);

  // The output is `Analyser::kDelayHops` behind the input.
  HopReport process(const Hop& hop);

 private:
  const Analyser& analyser() const { return separation_.analyser(); }
  void scrub(const Hop& hop);
  void write_no_speech(std::span<float> speech);

  PrivacySettings settings_;
  Stft stft_;
  Random random_;
  Separation separation_;
  // One for each part, since each has a floor of its own.
  std::vector<Scrubber> scrubbers_;
  ShoutMarker shouts_;
  Murmur murmur_;
  VoiceChanger voice_;
  Resynthesis resynthesis_;
  OverlapAdd speech_output_;
};

}  // namespace speechprivacy
