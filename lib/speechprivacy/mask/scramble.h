#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "speechprivacy/scrub/random.h"

namespace speechprivacy {

// Babble in the talker's own voice: overlapping pieces, each from a random place in the last ten
// seconds of speech, played backwards. Someone who fits the pieces together gets words back.
class Scramble {
 public:
  // `random` must outlive this.
  Scramble(int rate_hz, std::size_t piece_samples, Random& random);

  // Remembers `speech`, and writes what follows it. While it is empty, no new piece starts.
  void process(std::span<const float> speech, std::span<float> output);

 private:
  static constexpr std::size_t kLayers = 3;

  struct Piece {
    // In samples remembered so far. The piece plays backwards from here.
    std::uint64_t end = 0;
    std::size_t played = 0;
  };

  void start_piece();
  void play(Piece& piece, std::span<float> output) const;

  Random& random_;
  std::vector<float> window_;
  std::vector<float> memory_;
  std::uint64_t remembered_ = 0;
  std::array<Piece, kLayers> pieces_;
  std::size_t next_piece_ = 0;
  std::size_t samples_to_next_piece_ = 0;
};

}  // namespace speechprivacy
