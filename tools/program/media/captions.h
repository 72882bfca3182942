#pragma once

#include "media/libav.h"

namespace speechprivacy::media {

// Blanks the closed captions inside a packet of video, and changes nothing else: those of ATSC A/53
// and, in MPEG-1 and MPEG-2, those of DVDs and SCTE 20. Returns whether there were any.
bool blank_captions(AVPacket& packet, AVCodecID codec);

}  // namespace speechprivacy::media
