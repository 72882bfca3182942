#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "speechprivacy/detect/hop_report.h"
#include "speechprivacy/mask/level.h"
#include "speechprivacy/stream/hop_processor.h"

namespace speechprivacy {

enum class Mode {
  // Speech gives way to noise that matches the background; other sounds stay.
  kRemove,
  // The same, with a murmur that tells a listener that people are talking.
  kMask,
  // Silence while anyone speaks.
  kMute,
  // The words stay, and a random pseudo-voice says them.
  kAnonymise,
};

// A sentence for a recording's metadata, which says how its sound was altered.
const char* alteration_note(Mode mode);

enum class GateMode {
  // Audio without speech passes untouched.
  kAuto,
  // All audio is treated as if it held speech.
  kAlways,
};

struct PrivacySettings {
  Mode mode = Mode::kRemove;
  GateMode gate = GateMode::kAuto;
  // From 0 to 1. Higher replaces more.
  double sensitivity = 0.5;
  // Of the murmur, against full scale.
  double level_db = kDefaultLevelDb;

  bool operator==(const PrivacySettings&) const = default;
};

class PrivacyPath;

// The whole signal path: takes the words out of a stream and leaves the scene. It unmixes several
// microphones. Its `speech` is the talkers as the first channel has them, and silence while the
// gate is shut.
class PrivacyFilter final : public HopProcessor {
 public:
  // Exact at 8, 16, 32, 48 and 96 kHz; `latency_samples()` is exact at every rate.
  static constexpr int kNominalLatencyMs = 192;

  // Throws std::invalid_argument for a format or setting out of range. A `seed` other than 0
  // makes the noise repeat, and thus removable: it is for tests.
  explicit PrivacyFilter(const AudioFormat& format, const PrivacySettings& settings = {},
                         std::uint64_t seed = 0, HopObserver observer = {});
  ~PrivacyFilter() override;

  // Takes effect with the next hop.
  void set_settings(const PrivacySettings& settings);

 private:
  void process_hop(const Hop& hop) override;

  std::unique_ptr<PrivacyPath> path_;
  HopObserver observer_;
};

}  // namespace speechprivacy
