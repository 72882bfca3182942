#include "speechprivacy/anonymise/chorus.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "support/processing.h"

namespace speechprivacy::test {
namespace {

Signal tone(double hz, int rate_hz, double phase = 0) {
  Signal sound(rate_hz);
  for (std::size_t i = 0; i < sound.size(); ++i) {
    sound[i] = static_cast<float>(
        0.1 * std::sin(2 * std::numbers::pi * hz * static_cast<double>(i) / rate_hz + phase));
  }
  return sound;
}

TEST(Chorus, TurnsAToneIntoThreeAtTheThesisRatios) {
  for (const int rate_hz : {16000, 44100}) {
    for (const double hz : {440.0, 1010.0}) {
      Chorus chorus(rate_hz);
      const Signal output = run(chorus, tone(hz, rate_hz));
      const auto amplitude_at = [&](double ratio) {
        return std::hypot(share_through(tone(ratio * hz, rate_hz), output),
                          share_through(tone(ratio * hz, rate_hz, std::numbers::pi / 2), output));
      };
      for (const double ratio : {0.6, 1.7, 2.2}) {
        EXPECT_NEAR(amplitude_at(ratio), std::numbers::inv_sqrt3, 0.08) << hz << " Hz by " << ratio;
      }
      EXPECT_LT(amplitude_at(1), 0.02);
    }
  }
}

}  // namespace
}  // namespace speechprivacy::test
