#pragma once

#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "serve/relay/audio_codecs.h"
#include "serve/relay/mount.h"

namespace speechprivacy::serve {

// Records a mount's audio as a viewer gets it, so that it cannot hold more than is served.
class Sample final : public Outlet {
 public:
  explicit Sample(std::shared_ptr<Mount> mount)
      : mount_(std::move(mount)), description_(mount_->description()) {
    mount_->join(*this, description_.generation, [](const Mount::Start&) {});
  }
  ~Sample() override { stop(); }
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  void stop() { mount_->leave(*this); }

  void add(Track track, bool is_rtcp, ByteView packet) override {
    if (track == kAudio && !is_rtcp) {
      packets_.emplace_back(packet.begin(), packet.end());
    }
  }
  void flush() override {}

  // As a 16-bit WAV file, after `stop`.
  void save(const std::string& path) const {
    const TrackFormat& format = description_.formats[kAudio].value();
    const AudioFormat sound = sound_of(format);
    const std::string samples = decode(format, sound);
    std::ofstream file(path, std::ios::binary);
    const auto put = [&file](std::size_t value, int bytes) {
      for (; bytes > 0; --bytes, value >>= 8) {
        file.put(static_cast<char>(value));
      }
    };
    file << "RIFF";
    put(36 + samples.size(), 4);
    file << "WAVEfmt ";
    put(16, 4);
    put(1, 2);
    put(sound.channels, 2);
    put(sound.rate_hz, 4);
    put(2 * sound.channels * sound.rate_hz, 4);
    put(2 * sound.channels, 2);
    put(16, 2);
    file << "data";
    put(samples.size(), 4);
    if (!(file << samples).flush()) {
      throw std::runtime_error("cannot write " + path);
    }
  }

 private:
  std::string decode(const TrackFormat& format, const AudioFormat& sound) const {
    media::AudioFrame target = float_frame(sound);
    target->format = AV_SAMPLE_FMT_S16;
    media::Converter converter(std::move(target));
    AudioDecoder decoder(format, G726Order::kAsAnnounced);
    std::string samples;
    for (const Bytes& packet : packets_) {
      decoder.decode(parse_rtp(packet).value(), [&](const AVFrame& frame) {
        const AVFrame& integers = converter.convert(&frame);
        samples.append(reinterpret_cast<const char*>(integers.data[0]),
                       2 * integers.nb_samples * sound.channels);
      });
    }
    return samples;
  }

  std::shared_ptr<Mount> mount_;
  Mount::Description description_;
  std::vector<Bytes> packets_;
};

}  // namespace speechprivacy::serve
