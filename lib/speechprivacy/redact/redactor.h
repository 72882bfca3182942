#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "speechprivacy/privacy_filter.h"
#include "speechprivacy/redact/spans.h"

namespace speechprivacy {

// The privacy filter for recordings, which can wait for hindsight. The gate opens earlier than it
// can live, and stays open across pauses, where a faint word is most easily missed.
class Redactor {
 public:
  // Throws as PrivacyFilter does.
  Redactor(const AudioFormat& format, const PrivacySettings& settings, std::uint64_t seed);

  // A reviewer's marks, which overrule the detector. Give each before its samples, and in order.
  void silence(Span span) { silenced_.add(span); }
  void spare(Span span) { spared_.add(span); }

  // The next samples as they went in and as they come out. Valid until the next call.
  struct Block {
    std::span<const float> original;
    std::span<const float> redacted;
  };

  // Output runs about two seconds behind.
  Block process(std::span<const float> input);
  Block finish();

  // Where speech was heard, with the margins. The ends may lie outside the recording.
  std::span<const Span> speech() const { return speech_.all(); }

 private:
  void note(const HopReport& hop);
  void forget_released();
  Block release(std::int64_t samples);
  std::int64_t samples_in(double seconds) const;

  AudioFormat format_;
  PrivacySettings settings_;
  PrivacyFilter filter_;
  Spans speech_;
  Spans doubted_;
  Spans silenced_;
  Spans spared_;
  // Both start at sample `position_`.
  std::vector<float> original_;
  std::vector<float> scrubbed_;
  std::int64_t position_ = 0;
  std::int64_t released_ = 0;
  std::vector<float> scrubbed_weight_;
  std::vector<float> gain_;
};

}  // namespace speechprivacy
