#include "speechprivacy/mask/scramble.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace speechprivacy {
namespace {

constexpr std::size_t kMemoryS = 10;

}  // namespace

Scramble::Scramble(int rate_hz, std::size_t piece_samples, Random& random)
    : random_(random), window_(piece_samples), memory_(kMemoryS * rate_hz) {
  // Unrelated pieces add in power, and the window passes half of it.
  const double gain = std::sqrt(2.0 / kLayers);
  for (std::size_t i = 0; i < piece_samples; ++i) {
    const double phase = (static_cast<double>(i) + 0.5) / static_cast<double>(piece_samples);
    window_[i] = static_cast<float>(gain * std::sin(std::numbers::pi * phase));
  }
  pieces_.fill({.played = piece_samples});
}

void Scramble::process(std::span<const float> speech, std::span<float> output) {
  for (const float sample : speech) {
    memory_[remembered_++ % memory_.size()] = sample;
  }
  std::ranges::fill(output, 0.0F);
  while (!output.empty()) {
    if (samples_to_next_piece_ == 0) {
      samples_to_next_piece_ = (window_.size() + kLayers - 1) / kLayers;
      if (!speech.empty() && remembered_ >= window_.size()) {
        start_piece();
      }
    }
    const std::span<float> part = output.first(std::min(output.size(), samples_to_next_piece_));
    for (Piece& piece : pieces_) {
      play(piece, part);
    }
    samples_to_next_piece_ -= part.size();
    output = output.subspan(part.size());
  }
}

void Scramble::start_piece() {
  // The oldest samples will be overwritten while the piece plays.
  const std::uint64_t usable =
      std::min<std::uint64_t>(remembered_, memory_.size() - 2 * window_.size());
  const float age = random_.uniform(0, static_cast<float>(usable - window_.size()));
  pieces_[next_piece_++ % kLayers] = {.end = remembered_ - static_cast<std::uint64_t>(age)};
}

void Scramble::play(Piece& piece, std::span<float> output) const {
  const std::size_t count = std::min(output.size(), window_.size() - piece.played);
  std::size_t slot = (piece.end - piece.played) % memory_.size();
  for (std::size_t i = 0; i < count; ++i) {
    slot = (slot == 0 ? memory_.size() : slot) - 1;
    output[i] += window_[piece.played + i] * memory_[slot];
  }
  piece.played += count;
}

}  // namespace speechprivacy
