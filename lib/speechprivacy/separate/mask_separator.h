#pragma once

#include <vector>

#include "speechprivacy/separate/speech_estimate.h"
#include "speechprivacy/spectral/overlap_add.h"
#include "speechprivacy/stream/hop_processor.h"

namespace speechprivacy {

// The network's bare separation, without gate or scrub: each channel less the speech in it. Words
// stay audible in that background. PrivacyFilter gives the same speech beside a private one.
class MaskSeparator final : public HopProcessor {
 public:
  explicit MaskSeparator(const AudioFormat& format);

 private:
  void process_hop(const Hop& hop) override;

  Stft stft_;
  Analyser analyser_;
  SpeechEstimate estimate_;
  std::vector<OverlapAdd> speech_by_channel_;
  std::vector<float> speech_;
};

}  // namespace speechprivacy
