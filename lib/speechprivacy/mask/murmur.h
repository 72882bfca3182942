#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <span>

#include "speechprivacy/mask/level.h"
#include "speechprivacy/scrub/random.h"

namespace speechprivacy {

// The sound of a few people talking in the next room. It takes nothing from the real talker but
// on and off, so it holds no words.
class Murmur {
 public:
  // `random` must outlive the murmur.
  explicit Murmur(Random& random) : random_(random) { set_level_db(kDefaultLevelDb); }

  // RMS level while on, against full scale.
  void set_level_db(float level_db);

  // Adds one frame to `spectrum`, and returns false if that is silence. After `on` turns false, it
  // is silent within `kFadeFrames`.
  bool add_to(std::span<Bin> spectrum, bool on);

  static constexpr std::size_t kFadeFrames = 8;
  // Up to 3 kHz: a wall lets little more through.
  static constexpr std::size_t kBins = 96;

 private:
  using Powers = std::array<float, kBins>;

  struct Articulation {
    float pitch_hz = 150;
    std::array<float, 3> formants_hz{500, 1500, 2500};
  };

  // Glides from one random syllable to the next.
  struct Voice {
    Articulation now;
    Articulation target;
    float stress = 0;
    float phase = 1;
    float phase_step = 0;
  };

  void sound(std::span<Bin> spectrum);
  void advance(Voice& voice, float usual_pitch_hz);
  static void add_harmonics(const Voice& voice, Powers& powers);

  Random& random_;
  std::array<Voice, 3> voices_{};
  bool moves_ = false;
  Powers direct_{};
  Powers reverberation_{};
  float level_db_ = std::numeric_limits<float>::quiet_NaN();
  float unit_power_ = 0;
  std::size_t fade_position_ = 0;
};

}  // namespace speechprivacy
