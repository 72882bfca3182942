#pragma once

namespace speechprivacy {

// A channel 40 dB under the loudest counts as a dead microphone.
inline constexpr float kDeadPowerRatio = 1e-4F;

}  // namespace speechprivacy
