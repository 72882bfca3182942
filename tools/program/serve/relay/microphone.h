#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "serve/relay/audio_path.h"
#include "serve/relay/second_reading.h"
#include "serve/relay/timeline.h"

namespace speechprivacy::serve {

// A camera's audio track: decodes its packets, finds their place and their breaks, and keeps from
// the audio path whatever is not what it claims to be.
class Microphone {
 public:
  // `timeline` must outlive it.
  Microphone(const TrackFormat& format, G726Order order, Timeline& timeline);

  double packet_s() const { return decoder_.packet_s(); }

  // True if it gave sound. Throws std::runtime_error with the reason if it is dropped.
  bool add(const RtpPacket& packet, double arrival_s);

  // Passes on the sound that is ready. `tolerance_s` is as for AudioPath::add.
  void feed(AudioPath& path, double now_s, double tolerance_s);

  // For when the sound has stopped, and may come back on another clock.
  void restart();

 private:
  struct Decoded {
    media::AudioFrame frame;
    // On the audio's own clock.
    double start_s;
    bool after_break = false;
    bool muted = false;
  };

  bool has_slipped(double step_s, double arrival_s);

  int payload_type_;
  AudioDecoder decoder_;
  SecondReading second_reading_;
  Timeline& timeline_;
  std::vector<Decoded> waiting_;
  std::optional<double> first_arrival_s_;
  std::optional<double> decoded_until_s_;
  double fed_until_s_ = 0;
  bool sound_is_missing_ = false;
  double slip_s_ = 0;
  double latest_slip_s_ = -HUGE_VAL;
  double distrusted_until_s_ = 0;
};

}  // namespace speechprivacy::serve
