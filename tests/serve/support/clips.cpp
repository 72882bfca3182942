#include "serve/support/clips.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <map>
#include <numbers>

#include "serve/rtsp/rtp.h"
#include "serve/support/process.h"
#include "support/scratch.h"

namespace speechprivacy::test {
namespace {

constexpr double kBeepHz = 2000;
constexpr float kBeepAmplitude = 0.3F;
constexpr std::size_t kBeepPeriod = 8;

const Signal& talk() {
  static const Signal sound =
      at_rms(slice(utterance(0), samples_in(0.3), samples_in(2.3)), kSpeechRms);
  return sound;
}

Signal loop_sound(double seconds) {
  // Longer than the loop, so that its end does not depend on how an encoder finishes.
  const std::size_t length = samples_in(seconds + 0.5);
  Signal sound = padded(talk(), samples_in(0.3), length - samples_in(0.3) - talk().size()) +
                 ambience(length, kSpeechRms / 20);
  for (std::size_t n = 0; n < samples_in(0.3); ++n) {
    const double phase = 2 * std::numbers::pi * kBeepHz * static_cast<double>(n) / kRate;
    sound[samples_in(0.75 * seconds) + n] += kBeepAmplitude * static_cast<float>(std::sin(phase));
  }
  return sound;
}

// A socket that keeps the packets apart and, unlike UDP, loses none.
std::vector<serve::Bytes> run_muxer(const std::string& options, const Scratch& folder) {
  sockaddr_un address{AF_UNIX, {}};
  (folder / "rtp").copy(address.sun_path, sizeof address.sun_path - 1);
  const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  const timeval patience{60, 0};
  setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error("cannot bind " + folder / "rtp");
  }
  listen(listener, 1);
  Process ffmpeg("ffmpeg -v error -nostdin " + options +
                 " -f rtp -max_delay 0 -packetsize 1400 -type seqpacket -sdp_file " +
                 folder / "sdp" + " unix:" + folder / "rtp");
  const int connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
  std::vector<serve::Bytes> packets;
  serve::Bytes buffer(2000);
  for (ssize_t size = 0; (size = read(connection, buffer.data(), buffer.size())) > 0;) {
    if (!serve::parse_sender_report(buffer)) {
      packets.emplace_back(buffer.begin(), buffer.begin() + size);
    }
  }
  close(connection);
  close(listener);
  if (ffmpeg.wait() != 0 || packets.empty()) {
    throw std::runtime_error("ffmpeg failed: " + ffmpeg.output());
  }
  return packets;
}

Clip packetise(const std::string& options, double seconds, int priming_ticks,
               const Scratch& folder) {
  const std::vector<serve::Bytes> packets = run_muxer(options, folder);
  Clip clip;
  std::ifstream sdp(folder / "sdp");
  for (std::string line; std::getline(sdp, line);) {
    if (line.starts_with("m=") || line.starts_with("a=rtpmap") || line.starts_with("a=fmtp")) {
      clip.sdp += line + "\n";
    }
    std::sscanf(line.c_str(), "m=%*s %*d %*s %d", &clip.payload_type);
    clip.clock_hz = line.starts_with("m=audio") && clip.payload_type < 14 ? 8000 : clip.clock_hz;
    std::sscanf(line.c_str(), "a=rtpmap:%*d %*[^/]/%d", &clip.clock_hz);
  }
  clip.loop_ticks = std::llround(seconds * clip.clock_hz);
  std::optional<std::uint32_t> zero;
  for (const serve::Bytes& bytes : packets) {
    const serve::RtpPacket packet = serve::parse_rtp(bytes).value_or(serve::RtpPacket());
    zero = zero.value_or(packet.timestamp + priming_ticks);
    const auto ticks = static_cast<std::int32_t>(packet.timestamp - *zero);
    if (ticks >= 0 && ticks < clip.loop_ticks) {
      clip.packets.push_back(
          {ticks, packet.marker, {packet.payload.begin(), packet.payload.end()}});
    }
  }
  return clip;
}

template <class Make>
const Clip& cached(const std::string& key, Make make) {
  static std::map<std::string, Clip> clips;
  return clips.contains(key) ? clips[key] : clips[key] = make(Scratch());
}

// Sums over the beep's period, which cancels the beep and makes the search cheap.
Signal coarse(const Signal& sound) {
  Signal sums(sound.size() / kBeepPeriod);
  for (std::size_t n = 0; n < sums.size() * kBeepPeriod; ++n) {
    sums[n / kBeepPeriod] += sound[n];
  }
  return sums;
}

float dot(const float* a, const float* b, std::size_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t n = 0; n < count; ++n) {
    sum += a[n] * b[n];
  }
  return sum;
}

}  // namespace

const Clip& video_clip(const std::string& codec, const std::string& size) {
  const std::string options = "-f lavfi -i \"testsrc2=s=" + size +
                              ":r=25:d=3.84,drawbox=c=black:t=fill:enable='between(n,72,76)'\" "
                              "-threads 1 -c:v " +
                              codec;
  return cached(options,
                [&](const Scratch& folder) { return packetise(options, kLoopS, 0, folder); });
}

const Clip& audio_clip(const std::string& codec, int rate_hz, double seconds) {
  const std::string options = " -af aresample=" + std::to_string(rate_hz) +
                              ",asetnsamples=" + std::to_string(rate_hz / 50) + " -c:a " + codec;
  return cached(options + std::to_string(seconds), [&](const Scratch& folder) {
    write_sound(folder / "loop.wav", loop_sound(seconds));
    const int priming_ticks = codec.starts_with("aac") ? 1024 : 0;
    return packetise("-i " + folder / "loop.wav" + options, seconds, priming_ticks, folder);
  });
}

const Clip& h264() { return video_clip("libx264 -preset ultrafast -g 24"); }
const Clip& h265() {
  return video_clip(
      "libx265 -preset ultrafast -x265-params log-level=none:keyint=24:bframes=0:open-gop=0");
}
const Clip& mjpeg() {
  return video_clip("mjpeg -pix_fmt yuvj420p -huffman default -force_duplicated_matrix 1");
}
const Clip& heavy_h264() {
  return video_clip("libx264 -preset ultrafast -g 48 -b:v 2M -maxrate 2M -bufsize 2M", "1280x720");
}
const Clip& pcma() { return audio_clip("pcm_alaw", 8000); }
const Clip& aac() { return audio_clip("aac", 16000); }

double speech_through(const Signal& heard) {
  const Signal speech = coarse(talk());
  const Signal sound = coarse(heard);
  const std::size_t span = samples_in(0.5) / kBeepPeriod;
  double most = 0;
  for (std::size_t first = 0; first + span <= speech.size(); first += span) {
    const float energy = dot(&speech[first], &speech[first], span);
    for (std::size_t at = 0; at + span <= sound.size(); ++at) {
      most = std::max<double>(most, dot(&speech[first], &sound[at], span) / energy);
    }
  }
  return most;
}

int beeps_in(const Signal& heard) {
  const std::size_t span = samples_in(0.1);
  int beeps = 0;
  for (std::size_t at = 0; at + span <= heard.size(); at += span) {
    if (rms_of(std::span(heard).subspan(at, span)) > kBeepAmplitude / 2) {
      ++beeps;
      at += samples_in(0.5);
    }
  }
  return beeps;
}

}  // namespace speechprivacy::test
