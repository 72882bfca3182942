#include "serve/support/probe.h"

#include <utility>

#include "serve/relay/audio_codecs.h"
#include "serve/rtsp/camera_link.h"
#include "serve/support/process.h"

namespace speechprivacy::test {

using serve::kAudio;
using serve::kVideo;

Probe::Probe(const std::string& url, const Options& options)
    : thread_([this, url, options](const std::stop_token& stop) {
        try {
          watch(url, options, stop);
        } catch (const std::exception& error) {
          const std::scoped_lock lock(mutex_);
          seen_.end = error.what();
        }
      }) {}

void Probe::watch(const std::string& url, const Options& options, const std::stop_token& stop) {
  serve::Endpoint endpoint = serve::parse_endpoint(url);
  endpoint.ca_file = options.ca_file;
  const serve::Owned<GCancellable> never(g_cancellable_new());
  serve::CameraLink link(endpoint, options.udp ? serve::Transport::kUdp : serve::Transport::kTcp,
                         never.get());
  std::optional<serve::AudioDecoder> decoder;
  media::Converter converter(serve::float_frame({kRate, 1}));
  int audio_hz = 0;
  for (const serve::OfferedTrack& offered : link.offer().tracks) {
    const serve::Track track = offered.kind == "video" ? kVideo : kAudio;
    link.set_up(track, offered);
    const std::scoped_lock lock(mutex_);
    (track == kVideo ? seen_.video : seen_.audio) += offered.format.label();
    if (track == kAudio) {
      decoder.emplace(offered.format, serve::G726Order::kAsAnnounced);
      audio_hz = offered.format.clock_hz;
    }
  }

  std::array<std::optional<std::uint32_t>, 2> timestamps;
  std::int64_t audio_ticks = 0;
  const auto hear = [&](const AVFrame& frame) {
    audio_ticks += std::int64_t{frame.nb_samples} * audio_hz / frame.sample_rate;
    const AVFrame& floats = converter.convert(&frame);
    const auto* samples = reinterpret_cast<const float*>(floats.data[0]);
    sound_.insert(sound_.end(), samples, samples + floats.nb_samples);
  };
  const auto on_packet = [&](serve::Track track, const serve::RtpPacket& packet, double arrival_s) {
    const std::scoped_lock lock(mutex_);
    const auto before = std::exchange(timestamps[track], packet.timestamp);
    const auto step =
        static_cast<std::int32_t>(packet.timestamp - before.value_or(packet.timestamp));
    seen_.steps_back += step < 0 ? 1 : 0;
    seen_.lost_packets += packet.lost;
    if (options.keeps_media) {
      payloads_[track].emplace_back(packet.payload.begin(), packet.payload.end());
    }
    if (track == kVideo) {
      seen_.pictures += !before || step != 0 ? 1 : 0;
      seen_.latest_picture_s = arrival_s;
      return;
    }
    seen_.audio_gaps += step != std::exchange(audio_ticks, 0) ? 1 : 0;
    if (options.keeps_media && decoder) {
      decoder->decode(packet, hear);
    } else {
      // G.711 has a byte for each tick.
      audio_ticks = std::ssize(packet.payload);
    }
    seen_.audio_s += static_cast<double>(audio_ticks) / audio_hz;
    seen_.latest_audio_s = arrival_s;
  };
  link.play({on_packet, [](serve::Track, const serve::SenderReport&, double) {}});
  while (!stop.stop_requested()) {
    if (stalled || !link.receive(0.05)) {
      sleep_s(options.udp ? 0.002 : 0.05);
    }
  }
}

Probe::Seen Probe::seen() const {
  const std::scoped_lock lock(mutex_);
  return seen_;
}

Signal Probe::sound() const {
  const std::scoped_lock lock(mutex_);
  return sound_;
}

std::vector<std::string> Probe::video_payloads() const {
  const std::scoped_lock lock(mutex_);
  return payloads_[kVideo];
}

bool Probe::has_got(std::string_view bytes) const {
  const std::scoped_lock lock(mutex_);
  const auto holds = [&](const std::string& each) { return each.contains(bytes); };
  return std::ranges::any_of(payloads_[kVideo], holds) ||
         std::ranges::any_of(payloads_[kAudio], holds);
}

bool Probe::await_more(double seconds) const {
  constexpr double kPicturesPerSecond = 25;
  const Seen before = seen();
  Seen now;
  const auto is_enough = [&] {
    const auto pictures = static_cast<double>(now.pictures - before.pictures);
    return (pictures > 0 || now.audio_s > before.audio_s) &&
           (now.video.empty() || pictures >= seconds * kPicturesPerSecond) &&
           (now.audio.empty() || now.audio_s >= before.audio_s + seconds);
  };
  eventually([&] {
    now = seen();
    return is_enough() || !now.end.empty();
  });
  return is_enough();
}

}  // namespace speechprivacy::test
