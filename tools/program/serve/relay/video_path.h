#pragma once

#include <cmath>
#include <map>

#include "serve/relay/unit.h"
#include "serve/rtsp/sdp.h"

namespace speechprivacy::serve {

// Only codecs that hold nothing but pictures: MPEG-TS, say, would take the sound along.
bool is_forwardable(const TrackFormat& video);

// Groups the camera's packets into pictures and marks the keyframes. Payloads stay as they are.
class VideoPath {
 public:
  // With `viewers_lack_parameters`, they have joined under another description.
  VideoPath(const TrackFormat& format, bool viewers_lack_parameters, UnitSink sink);

  void add(const RtpPacket& packet, double time_s);

 private:
  enum class Codec { kH264, kH265, kJpeg, kOther };

  void inspect(ByteView payload);
  void inspect_aggregate(ByteView units);
  // `whole` is empty for a fragment.
  void inspect_h264(int type, ByteView body, ByteView whole);
  void inspect_h265(int type, ByteView body, ByteView whole);
  void keep_parameter_set(int type, ByteView whole);
  void finish_picture();

  Codec codec_ = Codec::kOther;
  UnitSink sink_;
  Unit picture_;
  bool has_slice_ = false;
  bool has_parameters_ = false;
  // By NAL type, which is also the order that decoders want.
  std::map<int, Bytes> parameter_sets_;
  bool repeats_parameters_;
  double latest_idr_s_ = -HUGE_VAL;
};

}  // namespace speechprivacy::serve
