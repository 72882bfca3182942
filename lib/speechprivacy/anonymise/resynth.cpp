#include "speechprivacy/anonymise/resynth.h"

#include <algorithm>
#include <array>

#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

constexpr float kSilentEnergy = 1e-17F;
// Taking this much of its neighbours from each bin narrows the window, and keeps consonants crisp.
constexpr float kNarrowing = 0.4F;
// By which that raises the power of a steady sound.
constexpr float kNarrowingGain = 1 + 2 * kNarrowing + 2 * kNarrowing * kNarrowing;

}  // namespace

Resynth::Resynth(std::size_t bins, Random& random)
    : random_(random),
      bins_(std::min(bins - 1, kVoiceBins)),
      voice_(random),
      vocoder_(bins_, random) {}

void Resynth::start_turn() {
  talker_ = {};
  voice_ = PseudoVoice(random_);
}

void Resynth::add_to(std::span<Bin> spectrum, std::span<const Bin> speech) {
  std::array<float, kVoiceBins> storage{};
  const std::span<float> power = std::span(storage).first(bins_);
  std::ranges::transform(speech.first(bins_), power.begin(),
                         [](Bin bin) { return std::norm(bin); });
  if (sum_of(power) < kSilentEnergy) {
    return;
  }
  const Pitch pitch = pitch_tracker_.track(power);
  for (std::size_t bin = 1; bin < bins_; ++bin) {
    power[bin] =
        std::norm(speech[bin] - kNarrowing * (speech[bin - 1] + speech[bin + 1])) / kNarrowingGain;
  }
  const Articulation articulation = talker_.hear(power, pitch);
  vocoder_.add_to(spectrum, voice_.say(articulation, talker_.spectrum(), random_));
}

}  // namespace speechprivacy
