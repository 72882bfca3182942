#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace speechprivacy {

// Rebordão's test (2008, section 5.2) compares the variance of each 42 ms frame with the mean of
// the 60 quietest frames of the recording. A stream has no end to wait for, so here they are the
// quietest of the last ten seconds, or the quietest quarter until that much has been heard.
class VarianceTest {
 public:
  static std::size_t frame_samples(int rate_hz);

  // The samples after the first `real_samples` are zeros.
  static double variance_of(std::span<const float> frame, std::size_t real_samples);

  // Takes the next frame's variance, which is above zero.
  float speech_probability(double variance);

  std::size_t frames_heard() const { return frames_heard_; }

 private:
  static constexpr std::size_t kQuietFrames = 60;
  static constexpr std::size_t kRememberedFrames = 4 * kQuietFrames;

  std::array<double, kRememberedFrames> variances_{};
  std::size_t frames_heard_ = 0;
};

}  // namespace speechprivacy
