#pragma once

#include "speechprivacy/ica/block.h"
#include "speechprivacy/ica/method.h"

namespace speechprivacy::ica {

// Hyvärinen and Oja's fixed-point iteration on both outputs at once, with symmetric decorrelation
// (Örnberg 2024, algorithm 1). Returns the angle that it reaches from `start`.
double fastica_angle(const Pair& pair, Contrast contrast, double start);

}  // namespace speechprivacy::ica
