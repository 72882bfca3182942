#pragma once

#include "media/libav.h"

namespace speechprivacy::media {

// Blanks the closed captions (ATSC A/53) inside a packet of H.264, H.265 or MPEG-2 video, and
// changes nothing else. Returns whether there were any.
bool blank_captions(AVPacket& packet);

}  // namespace speechprivacy::media
