#include "speechprivacy/redact/redactor.h"

#include <algorithm>
#include <cmath>

namespace speechprivacy {
namespace {

// These come on top of the live gate's margins.
constexpr double kEarlierS = 0.25;
constexpr double kLaterS = 0.1;
constexpr double kLongestPauseS = 0.75;
constexpr double kFadeS = 0.01;
// Nothing heard this much later can change what becomes of a sample.
constexpr double kHindsightS = kEarlierS + kLongestPauseS + 2 * kFadeS;
// Releasing less would spend more time on moving the held samples than on the audio.
constexpr double kLeastReleaseS = 1;

PrivacySettings always_scrubbing(PrivacySettings settings) {
  settings.gate = GateMode::kAlways;
  return settings;
}

// Moves `values`, which start at sample `position`, to `target` within each span, and fades them
// back over `fade` samples outside it. A negative `fade` puts the fade inside.
void paint(const Spans& spans, float target, std::int64_t fade, std::int64_t position,
           std::span<float> values) {
  const std::int64_t reach = std::max<std::int64_t>(fade, 0);
  const std::int64_t end = position + std::ssize(values);
  const float slope = 1 / static_cast<float>(std::abs(fade));
  for (const Span& span : spans.touching({position - reach, end + reach})) {
    const Span widened{span.first - reach, span.end + reach};
    for (std::int64_t i = std::max(widened.first, position); i < std::min(widened.end, end); ++i) {
      const auto depth = static_cast<float>(std::min(i - widened.first + 1, widened.end - i));
      float& value = values[i - position];
      value = depth * slope >= 1 ? target : value + depth * slope * (target - value);
    }
  }
}

}  // namespace

Redactor::Redactor(const AudioFormat& format, const PrivacySettings& settings, std::uint64_t seed)
    : format_(format),
      settings_(settings),
      filter_(format, always_scrubbing(settings), seed,
              [this](const HopReport& hop) { note(hop); }) {}

std::int64_t Redactor::samples_in(double seconds) const {
  return std::llround(seconds * format_.rate_hz);
}

void Redactor::note(const HopReport& hop) {
  const auto first = static_cast<std::int64_t>(hop.position);
  const auto end = static_cast<std::int64_t>(hop.position + hop.samples);
  if (hop.speech) {
    speech_.add({first - samples_in(kEarlierS), end + samples_in(kLaterS)},
                samples_in(kLongestPauseS));
  } else if (hop.gate_open || settings_.gate == GateMode::kAlways) {
    doubted_.add({first, end});
  }
}

Redactor::Block Redactor::process(std::span<const float> input) {
  forget_released();
  const std::size_t held = scrubbed_.size();
  scrubbed_.resize(held + input.size());
  scrubbed_.resize(held +
                   format_.channels * filter_.process(input, std::span(scrubbed_).subspan(held)));
  original_.append_range(input);
  const std::int64_t settled = std::ssize(scrubbed_) / format_.channels - samples_in(kHindsightS);
  return settled < samples_in(kLeastReleaseS) ? Block{} : release(settled);
}

Redactor::Block Redactor::finish() {
  forget_released();
  const std::size_t held = scrubbed_.size();
  scrubbed_.resize(original_.size());
  filter_.drain(std::span(scrubbed_).subspan(held));
  return release(std::ssize(scrubbed_) / format_.channels);
}

void Redactor::forget_released() {
  original_.erase(original_.begin(), original_.begin() + released_ * format_.channels);
  scrubbed_.erase(scrubbed_.begin(), scrubbed_.begin() + released_ * format_.channels);
  position_ += released_;
  released_ = 0;
}

Redactor::Block Redactor::release(std::int64_t samples) {
  const std::int64_t fade = samples_in(kFadeS);
  scrubbed_weight_.assign(samples, 0);
  paint(speech_, 1, fade, position_, scrubbed_weight_);
  paint(doubted_, 1, fade, position_, scrubbed_weight_);
  paint(spared_, 0, -fade, position_, scrubbed_weight_);
  // The network may have missed what a reviewer marks, so none of it is kept.
  gain_.assign(samples, 1);
  paint(silenced_, 0, fade, position_, gain_);

  const std::size_t channels = format_.channels;
  const std::size_t values = samples * channels;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (std::size_t i = channel, sample = 0; i < values; i += channels, ++sample) {
      original_[i] = std::isfinite(original_[i]) ? original_[i] : 0;
      const float weight = scrubbed_weight_[sample];
      scrubbed_[i] = gain_[sample] * (weight * scrubbed_[i] + (1 - weight) * original_[i]);
    }
  }
  released_ = samples;
  return {.original = std::span(original_).first(values),
          .redacted = std::span(scrubbed_).first(values)};
}

}  // namespace speechprivacy
