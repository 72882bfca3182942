#pragma once

#include <cstdint>
#include <memory>

#include "speechprivacy/stream/hop_processor.h"

namespace speechprivacy {

enum class MaskMethod {
  // Synthetic distant talk, which takes only on and off from the input.
  kMurmur,
  // Reversed pieces, drawn at random from the last ten seconds of speech.
  kScramble,
  // Örnberg's (2024): each frame backwards, and the same after its spectrum loses its phase.
  kReverse,
  kPhaseless,
};

inline constexpr int kMinMaskFrameMs = 20;
inline constexpr int kMaxMaskFrameMs = 2000;
inline constexpr int kMaxReverbMs = 5000;

struct MaskSettings {
  MaskMethod method = MaskMethod::kMurmur;
  // Of the pieces that are reversed.
  int frame_ms = 160;
  // The time in which reverberation falls by 60 dB, or 0 for none. The murmur has its own.
  int reverb_ms = 0;
};

// Turns speech into a sound without words, the same on every channel. Input counts as speech unless
// it is marked otherwise, and all other input gives silence.
class Masker : public HopProcessor {
 public:
  // The murmur's RMS level against full scale. The other methods follow the talker's.
  virtual void set_level_db(float /*level_db*/) {}

 protected:
  Masker(const AudioFormat& format, std::size_t hop_samples, std::size_t latency_hops)
      : HopProcessor(format, hop_samples, latency_hops, Activity::kSpeech) {}
};

// Throws std::invalid_argument for a format or setting out of range. `seed` is as in PrivacyFilter.
std::unique_ptr<Masker> make_masker(const AudioFormat& format, const MaskSettings& settings,
                                    std::uint64_t seed);

}  // namespace speechprivacy
