#pragma once

#include <vector>

#include "support/signals.h"

// Scenes for several microphones.
namespace speechprivacy::test {

struct ArrayScene {
  // As the first microphone has it.
  Scene first;
  // Interleaved.
  Signal input;
  int channels = 2;
};

// The talker reaches each microphone `lag` samples after the one before, and the background all at
// once.
ArrayScene in_free_field(const Scene& talk, int lag, int channels = 2);

// Rebordão's two matrices take turns, and swap at each of `changes`. The noise is 10 dB under the
// talker in the first. A second noise reaches the microphones the other way round.
ArrayScene switching(const Signal& speech, const Signal& noise,
                     const std::vector<std::size_t>& changes, const Signal& second_noise = {});

Signal white_noise(std::size_t samples, unsigned seed = 1);
// Nearly all under 100 Hz, as in a car.
Signal rumble(std::size_t samples);

// How much less noise there is in `estimate` than in the first microphone, in dB.
double gain_db(const Scene& first, const Signal& estimate);

}  // namespace speechprivacy::test
