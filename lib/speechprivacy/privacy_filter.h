#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "speechprivacy/stream/hop_processor.h"

namespace speechprivacy {

enum class Mode {
  // Speech gives way to noise that matches the background; other sounds stay.
  kRemove,
  // The same, with a murmur that tells a listener that people are talking.
  kMask,
  // Silence while anyone speaks.
  kMute,
};

// A sentence for a recording's metadata, which says how its sound was altered.
const char* alteration_note(Mode mode);

enum class GateMode {
  // Audio without speech passes untouched.
  kAuto,
  // All audio is treated as if it held speech.
  kAlways,
};

inline constexpr double kMinLevelDb = -100;
inline constexpr double kMaxLevelDb = 0;

struct PrivacySettings {
  Mode mode = Mode::kRemove;
  GateMode gate = GateMode::kAuto;
  // From 0 to 1. Higher replaces more.
  double sensitivity = 0.5;
  // Of the murmur, against full scale.
  double level_db = -45;

  bool operator==(const PrivacySettings&) const = default;
};

// What became of about 16 ms of the stream.
struct HopReport {
  // In samples since the filter was made.
  std::uint64_t position = 0;
  std::size_t samples = 0;
  float speech_probability = 0;
  // Speech, with the margins that the gate leaves before and after it.
  bool speech = false;
  // Speech, or a reason to doubt the detector, such as the start of the stream.
  bool gate_open = false;
  bool touched = false;
  // A channel was silenced for values that were not finite, or far out of range.
  bool faulty = false;
};

// The whole signal path: takes the words out of a stream and leaves the scene.
class PrivacyFilter final : public HopProcessor {
 public:
  // Exact at 8, 16, 32, 48 and 96 kHz; `latency_samples()` is exact at every rate.
  static constexpr int kNominalLatencyMs = 192;

  // Called from within `process` and `drain`, before the hop's samples come out.
  using Observer = std::function<void(const HopReport&)>;

  // Throws std::invalid_argument for a format or setting out of range. A `seed` other than 0
  // makes the noise repeat, and thus removable: it is for tests.
  explicit PrivacyFilter(const AudioFormat& format, const PrivacySettings& settings = {},
                         std::uint64_t seed = 0, Observer observer = {});
  ~PrivacyFilter() override;

  // Takes effect with the next hop.
  void set_settings(const PrivacySettings& settings);

 private:
  void process_hop(std::span<const float> input, std::size_t real_samples,
                   std::span<float> output) override;

  class Path;
  std::unique_ptr<Path> path_;
};

}  // namespace speechprivacy
