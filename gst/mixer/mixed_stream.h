#pragma once

#include <gst/gst.h>

#include <cstddef>
#include <utility>
#include <vector>

#include "base/timeline.h"
#include "mixer/pairing.h"
#include "speechprivacy/score/scores.h"

namespace speechprivacy::gst {

// The mixer's output in one format: it has the background's times, flags and metas.
class MixedStream {
 public:
  struct Settings {
    double background_volume = 1;
    double speech_volume = 1;
    int interval_ms = 0;
  };

  // The output's Background Intactness over an interval.
  struct Measurement {
    GstClockTime start = GST_CLOCK_TIME_NONE;
    GstClockTime duration = 0;
    double intactness = 0;
  };

  explicit MixedStream(const StreamFormat& format) : format_(format), timeline_(format) {}

  const StreamFormat& format() const { return format_; }

  // Both throw std::invalid_argument if the speech does not fit the background.
  Ref<GstBuffer> mix(Pairing::Step step, const Settings& settings);
  // For a step in which neither branch has audio. Null if the time is not known.
  Ref<GstEvent> gap_for(const Pairing::Step& step);

  // Ends the interval early.
  void finish_interval();
  std::vector<Measurement> take_measurements() { return std::exchange(measurements_, {}); }

 private:
  void check_fit(const Slice& speech) const;
  GstClockTime start_of_gap(const Slice& slice) const;
  Ref<GstBuffer> make_output(const Slice& background, std::size_t samples);

  StreamFormat format_;
  Timeline timeline_;
  IntactnessMeter meter_;
  GstClockTime interval_start_ = GST_CLOCK_TIME_NONE;
  std::size_t interval_samples_ = 0;
  std::vector<Measurement> measurements_;
};

}  // namespace speechprivacy::gst
