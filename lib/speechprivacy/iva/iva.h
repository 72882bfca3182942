#pragma once

#include <memory>

#include "speechprivacy/separate/unmixer.h"
#include "speechprivacy/stream/format.h"

namespace speechprivacy {

// Online unmixing in each frequency bin, for rooms and moving talkers. The network's mask says
// which cells teach the talker's place and which the background's, and so also which output is
// speech. Returns null for one channel.
std::unique_ptr<Unmixer> make_iva(const AudioFormat& format);

}  // namespace speechprivacy
