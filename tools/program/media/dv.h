#pragma once

#include "media/libav.h"

namespace speechprivacy::media {

// A frame of DV holds the recording's sound and captions between the blocks of its picture, even
// when the container has a track for the sound too. Blanks both, and changes nothing else.
void blank_dv_sound(AVPacket& packet);

}  // namespace speechprivacy::media
