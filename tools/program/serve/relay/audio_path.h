#pragma once

#include <optional>
#include <vector>

#include "serve/health/status.h"
#include "serve/relay/audio_codecs.h"
#include "speechprivacy/privacy_filter.h"

namespace speechprivacy::serve {

// The only way from a camera's sound to a viewer: resample, filter, encode. Resampling comes
// first, so that the filter judges the very signal that leaves.
class AudioPath {
 public:
  AudioPath(const TrackFormat& output, const PrivacySettings& settings, UnitSink sink);

  // How long after its own time a packet comes out.
  double delay_s() const { return delay_s_; }

  // `time_s` is where the frame belongs. Small errors are resampled away, and lasting ones beyond
  // `tolerance_s` are mended with a break.
  void add(const AVFrame& frame, double time_s, double tolerance_s);
  // Silences what comes out from now on, whatever the filter hears.
  void set_muted(bool muted);
  // The next frame does not follow on: it is `gap_s` later, or earlier.
  void add_break(double gap_s);
  // For want of sound. The next frame then starts at its own time.
  void fill_until(double time_s);
  void finish();

  // Since the last call.
  Sound take_sound();

 private:
  void steer(double error_s, double frame_s, double tolerance_s);
  void move_to(std::int64_t sample);
  void drain();
  void measure(std::span<const float> input);
  std::int64_t samples_in(double seconds) const;

  TrackFormat output_;
  AudioFormat format_;
  PrivacySettings settings_;
  UnitSink sink_;
  media::Converter converter_;
  PrivacyFilter filter_;
  double delay_s_;
  std::optional<AudioEncoder> encoder_;
  std::vector<float> filtered_;
  // Of the next sample to enter the filter, on the stream's timeline.
  std::int64_t position_ = 0;
  std::int64_t to_skip_ = 0;
  bool muted_ = false;
  bool flowing_ = false;
  bool steering_ = false;
  double mean_error_s_ = 0;
  double far_off_for_s_ = 0;
  Sound sound_;
};

}  // namespace speechprivacy::serve
