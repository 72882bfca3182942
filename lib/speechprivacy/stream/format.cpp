#include "speechprivacy/stream/format.h"

#include <stdexcept>
#include <string>

namespace speechprivacy {
namespace {

void require_within(const char* what, int value, int lowest, int highest) {
  if (value < lowest || value > highest) {
    throw std::invalid_argument(std::string(what) + " is " + std::to_string(value) +
                                ", but must be from " + std::to_string(lowest) + " to " +
                                std::to_string(highest));
  }
}

}  // namespace

AudioFormat checked(const AudioFormat& format) {
  require_within("the sample rate", format.rate_hz, kMinRateHz, kMaxRateHz);
  require_within("the channel count", format.channels, 1, kMaxChannels);
  return format;
}

}  // namespace speechprivacy
