#include "serve/relay/video_path.h"

#include <algorithm>
#include <utility>

#include "serve/handles.h"

namespace speechprivacy::serve {
namespace {

// NAL types of H.264 and RFC 6184.
namespace h264 {
constexpr int kSlice = 1, kIdr = 5, kSei = 6, kSps = 7, kPps = 8, kAggregate = 24, kFragment = 28;
constexpr int kRecoveryPoint = 6;
int type_of(std::uint8_t header) { return header & 0x1F; }
// The slice header starts with first_mb_in_slice = 0 and slice_type = 2 or 7.
bool starts_intra_picture(std::uint8_t first) {
  return first >> 4 == 0b1011 || first == 0b10001000;
}
}  // namespace h264

// NAL types of H.265 and RFC 7798.
namespace h265 {
constexpr int kFirstKey = 16, kLastKey = 21, kVps = 32, kPps = 34, kAggregate = 48, kFragment = 49;
int type_of(std::uint8_t header) { return header >> 1 & 0x3F; }
}  // namespace h265

// In both codecs, of a fragment's header and of a slice's.
bool is_first(std::uint8_t byte) { return (byte & 0x80) != 0; }

// Some encoders never send IDR pictures. Only then are lesser starting points taken.
constexpr double kLongestIdrIntervalS = 20;

}  // namespace

bool is_forwardable(const TrackFormat& video) {
  constexpr const char* kCodecs[] = {"H264", "H265", "JPEG", "MP4V-ES", "VP8", "VP9", "AV1"};
  return std::ranges::contains(kCodecs, video.encoding);
}

VideoPath::VideoPath(const TrackFormat& format, bool viewers_lack_parameters, UnitSink sink)
    : sink_(std::move(sink)), repeats_parameters_(viewers_lack_parameters) {
  const std::map<std::string, Codec> codecs{
      {"H264", Codec::kH264}, {"H265", Codec::kH265}, {"JPEG", Codec::kJpeg}};
  codec_ = codecs.contains(format.encoding) ? codecs.at(format.encoding) : Codec::kOther;
  for (const char* name : {"sprop-parameter-sets", "sprop-vps", "sprop-sps", "sprop-pps"}) {
    const Owned<char*, g_strfreev> texts(g_strsplit(format.parameter(name).c_str(), ",", -1));
    for (char** text = texts.get(); *text != nullptr; ++text) {
      gsize size = 0;
      const Owned<guchar, g_free> set(g_base64_decode(*text, &size));
      if (size > 0) {
        const int type = codec_ == Codec::kH264 ? h264::type_of(*set) : h265::type_of(*set);
        parameter_sets_[type].assign(set.get(), set.get() + size);
      }
    }
  }
}

void VideoPath::add(const RtpPacket& packet, double time_s) {
  if (has_slice_ && time_s != picture_.time_s) {
    finish_picture();
  }
  picture_.time_s = time_s;
  inspect(packet.payload);
  picture_.add(packet.payload, packet.marker, packet.lost);
  // Some cameras also mark parameter sets, which belong with the picture after them.
  if ((packet.marker && has_slice_) || picture_.bytes > kMostHeldBytes) {
    finish_picture();
  }
}

void VideoPath::inspect(ByteView payload) {
  if (codec_ == Codec::kH264 && !payload.empty()) {
    const int type = h264::type_of(payload[0]);
    if (type == h264::kAggregate) {
      inspect_aggregate(payload.subspan(1));
    } else if (type != h264::kFragment) {
      inspect_h264(type, payload.subspan(1), payload);
    } else if (payload.size() >= 2 && is_first(payload[1])) {
      inspect_h264(h264::type_of(payload[1]), payload.subspan(2), {});
      // A few cameras fragment a whole keyframe, parameter sets first, as if it were one unit.
      if (h264::type_of(payload[1]) == h264::kSps) {
        picture_.key = has_slice_ = true;
      }
    }
  } else if (codec_ == Codec::kH265 && payload.size() >= 2) {
    const int type = h265::type_of(payload[0]);
    if (type == h265::kAggregate) {
      inspect_aggregate(payload.subspan(2));
    } else if (type != h265::kFragment) {
      inspect_h265(type, payload.subspan(2), payload);
    } else if (payload.size() >= 3 && is_first(payload[2])) {
      inspect_h265(payload[2] & 0x3F, payload.subspan(3), {});
    }
  } else if (codec_ == Codec::kJpeg || codec_ == Codec::kOther) {
    has_slice_ = true;
    picture_.key |=
        codec_ == Codec::kOther || (payload.size() >= 4 && read_big_endian(payload, 1, 3) == 0);
  }
}

void VideoPath::inspect_aggregate(ByteView units) {
  while (units.size() >= 2) {
    const ByteView unit =
        units.subspan(2, std::min<std::size_t>(read_big_endian(units, 0, 2), units.size() - 2));
    if (unit.size() >= 2 && codec_ == Codec::kH264) {
      inspect_h264(h264::type_of(unit[0]), unit.subspan(1), unit);
    } else if (unit.size() >= 2) {
      inspect_h265(h265::type_of(unit[0]), unit.subspan(2), unit);
    }
    units = units.subspan(2 + unit.size());
  }
}

void VideoPath::inspect_h264(int type, ByteView body, ByteView whole) {
  const std::uint8_t first = body.empty() ? 0 : body[0];
  has_slice_ |= type >= h264::kSlice && type <= h264::kIdr;
  if (type == h264::kSps || type == h264::kPps) {
    keep_parameter_set(type, whole);
  } else if (type == h264::kIdr && is_first(first)) {
    picture_.key = true;
    latest_idr_s_ = picture_.time_s;
  } else if (picture_.time_s > latest_idr_s_ + kLongestIdrIntervalS) {
    picture_.key |= (type == h264::kSlice && h264::starts_intra_picture(first)) ||
                    (type == h264::kSei && first == h264::kRecoveryPoint);
  }
}

void VideoPath::inspect_h265(int type, ByteView body, ByteView whole) {
  has_slice_ |= type < h265::kVps;
  if (type >= h265::kVps && type <= h265::kPps) {
    keep_parameter_set(type, whole);
  }
  picture_.key |=
      type >= h265::kFirstKey && type <= h265::kLastKey && !body.empty() && is_first(body[0]);
}

void VideoPath::keep_parameter_set(int type, ByteView whole) {
  has_parameters_ = true;
  if (!whole.empty() && !std::ranges::equal(whole, parameter_sets_[type])) {
    parameter_sets_[type].assign_range(whole);
    repeats_parameters_ = true;
  }
}

void VideoPath::finish_picture() {
  if (picture_.key && !has_parameters_ && repeats_parameters_) {
    const auto own = std::ssize(picture_.packets);
    for (const auto& entry : parameter_sets_) {
      picture_.add(entry.second, false);
    }
    std::rotate(picture_.packets.begin(), picture_.packets.begin() + own, picture_.packets.end());
  }
  has_slice_ = has_parameters_ = false;
  sink_(std::exchange(picture_, {}));
}

}  // namespace speechprivacy::serve
