#pragma once

namespace speechprivacy {

enum class IcaMethod { kFastIca, kJade, kKernel };

// FastICA's measure of how far a signal is from Gaussian.
enum class Contrast { kLogCosh, kExp, kCube };

}  // namespace speechprivacy
