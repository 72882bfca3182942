#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace speechprivacy {

// A room without its direct sound, at about the input's level: eight delay lines that all feed
// each other.
class Reverberation {
 public:
  // The sound falls by 60 dB in `decay_ms`. With 0 it passes unchanged.
  Reverberation(int rate_hz, int decay_ms);

  void process(std::span<float> samples);

 private:
  struct Line {
    std::vector<float> samples;
    std::size_t next = 0;
    float gain = 0;
  };

  std::array<Line, 8> lines_;
  float output_gain_ = 0;
};

}  // namespace speechprivacy
