// What cameras and viewers send.

#include <algorithm>
#include <utility>

#include "fuzz/targets.h"
#include "serve/relay/relay.h"
#include "serve/rtsp/client.h"
#include "serve/rtsp/deinterleaver.h"
#include "serve/rtsp/sequencer.h"

namespace speechprivacy::fuzz {
namespace {

using namespace serve;

Input take(Input& rest, std::size_t count) {
  const Input front = rest.first(std::min(count, rest.size()));
  rest = rest.subspan(front.size());
  return front;
}

std::uint8_t take_byte(Input& rest) { return rest.empty() ? 0 : take(rest, 1)[0]; }

// The first audio and the first video track of the description at the front, which ends in a zero.
Formats take_formats(Input& rest) {
  Formats formats;
  for (const OfferedTrack& offered : parse_sdp(take(rest, text_of(rest).size())).tracks) {
    const auto decodable = [&] {
      AudioDecoder(offered.format, G726Order::kAsAnnounced).packet_s();
    };
    if (offered.kind == "video" && !formats[kVideo] && is_forwardable(offered.format)) {
      formats[kVideo] = offered.format;
    } else if (offered.kind == "audio" && !formats[kAudio] && accepts<std::exception>(decodable)) {
      formats[kAudio] = offered.format;
    }
  }
  take_byte(rest);
  return formats;
}

// Nothing in a camera's description can add a track to ours.
void sdp(Input input) {
  const Formats formats = take_formats(input);
  const std::string written = write_sdp("camera", formats);
  const Offer again = parse_sdp(Bytes(written.begin(), written.end()));
  require(std::ssize(again.tracks) ==
          std::ranges::count_if(formats, [](const auto& format) { return format.has_value(); }));
}

// The same packets and messages come out however the bytes are cut.
void connection(Input input) {
  const std::size_t cut = 1 + take_byte(input);
  const auto split = [&](std::size_t step) {
    std::vector<Bytes> parts;
    Deinterleaver deinterleaver;
    accepts<std::runtime_error>([&] {
      for (Input rest = input; !rest.empty();) {
        const Input read = take(rest, std::min(step, deinterleaver.room().size()));
        std::ranges::copy(read, deinterleaver.room().begin());
        deinterleaver.consume(
            read.size(),
            [&](int, ByteView bytes) { parts.emplace_back(bytes.begin(), bytes.end()); },
            [&](std::string_view text) { parts.emplace_back(text.begin(), text.end()); });
      }
    });
    return parts;
  };
  require(split(cut) == split(input.size()));
}

void headers(Input input) {
  const std::string text = text_of(input);
  if (const TransportSpec transport = parse_transport(text)) {
    require(transport->interleaved.min < 256 && transport->client_port.min < 65536);
  }
  const Endpoint camera{.url = "rtsp://camera/", .host = "camera:554", .login = {"admin", "key"}};
  const Owned<GCancellable> stop(g_cancellable_new());
  const Message response = new_message();
  add_header(*response, GST_RTSP_HDR_WWW_AUTHENTICATE, text);
  RtspClient(camera, stop.get()).take_challenge(*response);
}

// A description, then payloads, each after a byte of flags and one of length.
void payloads(Input input) {
  const Formats formats = take_formats(input);
  std::optional<VideoPath> video;
  std::optional<AudioDecoder> audio;
  if (formats[kVideo]) {
    video.emplace(*formats[kVideo], true, [](Unit&& unit) { require(!unit.packets.empty()); });
  }
  if (formats[kAudio]) {
    audio.emplace(*formats[kAudio], G726Order::kAsAnnounced);
  }
  for (double time_s = 0; !input.empty();) {
    const std::uint8_t flags = take_byte(input);
    const RtpPacket packet{
        .marker = (flags & 1) != 0, .payload = take(input, take_byte(input)), .lost = flags & 2};
    time_s += flags >> 2;
    if (video) {
      video->add(packet, time_s);
    }
    if (audio) {
      accepts<std::exception>([&] {
        audio->decode(packet,
                      [](const AVFrame& frame) { require(frame.sample_rate >= kMinRateHz); });
      });
    }
  }
}

class CheckingOutlet : public Outlet {
  void add(Track /*track*/, bool is_rtcp, ByteView packet) override {
    require(is_rtcp ? parse_sender_report(packet).has_value() : parse_rtp(packet).has_value());
  }
  void flush() override {}
};

// The whole way to a viewer. A byte of settings, a description, then RTP and RTCP packets, each
// after a byte for its track, its kind and the time since the last, and one of length.
void relay(Input input) {
  const std::uint8_t settings = take_byte(input);
  const Formats formats = take_formats(input);
  StreamConfig config;
  config.policy.audio_codec = static_cast<AudioCodec>(settings % 5);
  Mount mount;
  Monitor monitor;
  CheckingOutlet outlet;
  accepts<std::runtime_error>([&] {
    Relay way(config, formats, "", mount, monitor);
    mount.join(outlet, mount.description().generation, [](const Mount::Start&) {});
    std::array sequencers{Sequencer(settings < 128 ? 0 : 0.08),
                          Sequencer(settings < 128 ? 0 : 0.08)};
    for (double time_s = now_s(); !input.empty(); way.advance(time_s)) {
      const std::uint8_t flags = take_byte(input);
      const auto track = static_cast<Track>(flags & 1);
      const ByteView bytes = take(input, take_byte(input));
      time_s += 0.01 * (flags >> 2);
      if (const auto report = parse_sender_report(bytes); report && (flags & 2) != 0) {
        way.take(track, *report, time_s);
      } else if (const auto packet = parse_rtp(bytes)) {
        sequencers[track].add(*packet, time_s, [&](const RtpPacket& next, double arrival_s) {
          way.take(track, next, arrival_s);
        });
      }
    }
    mount.report();
  });
}

}  // namespace

Targets network_targets() {
  return {{"sdp", sdp},
          {"connection", connection},
          {"headers", headers},
          {"payloads", payloads},
          {"relay", relay}};
}

}  // namespace speechprivacy::fuzz
