#include "speechprivacy/privacy_path.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "speechprivacy/stream/prefetch.h"

namespace speechprivacy {
namespace {

std::span<Bin> silent_bins(RealFft::Samples& room, std::size_t count) {
  std::fill_n(room.begin(), 2 * count, 0.0F);
  return {reinterpret_cast<Bin*>(room.data()), count};
}

}  // namespace

PrivacyPath::PrivacyPath(const AudioFormat& format, std::unique_ptr<Unmixer> unmixer,
                         std::uint64_t seed)
    : stft_(format.rate_hz),
      random_(seed),
      separation_(format.channels, stft_, std::move(unmixer)),
      scrubbers_(separation_.most_parts()),
      murmur_(random_),
      voice_(VoiceMethod::kResynth, stft_.bins(), random_),
      resynthesis_(format.channels, stft_, analyser().input(), Analyser::kDelayHops),
      speech_output_(stft_) {}

void PrivacyPath::apply(const PrivacySettings& settings) {
  // Written so that NaN is refused too.
  if (!(settings.sensitivity >= 0 && settings.sensitivity <= 1)) {
    throw std::invalid_argument("sensitivity must be from 0 to 1");
  }
  if (!(settings.level_db >= kMinLevelDb && settings.level_db <= kMaxLevelDb)) {
    throw std::invalid_argument("the murmur's level must be from -100 to 0 dB");
  }
  settings_ = settings;
  separation_.set_sensitivity(static_cast<float>(settings.sensitivity));
  for (Scrubber& scrubber : scrubbers_) {
    scrubber.set_sensitivity(static_cast<float>(settings.sensitivity));
  }
  murmur_.set_level_db(static_cast<float>(settings.level_db));
}

HopReport PrivacyPath::process(const Hop& hop) {
  separation_.process(hop.input);
  for (std::size_t part = 0; part < separation_.parts(); ++part) {
    scrubbers_[part].prefetch();
    prefetch(separation_.frame(part).power);
  }
  if (!analyser().gate().is_open() && settings_.gate == GateMode::kAuto) {
    for (std::size_t part = 0; part < separation_.parts(); ++part) {
      scrubbers_[part].observe(separation_.frame(part));
    }
    shouts_.rest();
    voice_.rest();
    resynthesis_.pass(hop.output);
    write_no_speech(hop.speech);
  } else if (settings_.mode == Mode::kMute) {
    shouts_.rest();
    RealFft::Samples room;
    resynthesis_.replace(silent_bins(room, stft_.bins()), 0, hop.output);
    write_no_speech(hop.speech);
  } else {
    scrub(hop);
  }
  HopReport report = analyser().report();
  report.touched = resynthesis_.touched();
  return report;
}

void PrivacyPath::scrub(const Hop& hop) {
  prefetch(separation_.frame(0).spectrum, random_);
  resynthesis_.prefetch();
  separation_.weigh();
  RealFft::Samples room;
  const std::span<Bin> spectrum = silent_bins(room, stft_.bins());
  Bands fill_power{};
  for (std::size_t part = 0; part < separation_.parts(); ++part) {
    scrubbers_[part].keep(separation_.frame(part), separation_.background_share(part), spectrum,
                          fill_power);
    shouts_.hear(separation_.frame(part).power, separation_.background_share(part));
  }
  if (settings_.mode == Mode::kAnonymise) {
    shouts_.rest();
  } else {
    shouts_.add_to(fill_power);
  }
  add_fill(fill_power, random_, spectrum);
  // The murmur has to fade out before the gate shuts.
  murmur_.add_to(spectrum, settings_.mode == Mode::kMask &&
                               analyser().gate().speech_lasts(Murmur::kFadeFrames));
  if (settings_.mode == Mode::kAnonymise) {
    voice_.add_to(spectrum, separation_.speech_in(analyser().reference()));
  }
  resynthesis_.replace(spectrum, scrubbers_[0].offset(), hop.output);
  if (!hop.speech.empty()) {
    speech_output_.add(separation_.speech_in(analyser().reference()), hop.speech);
  }
}

void PrivacyPath::write_no_speech(std::span<float> speech) {
  if (!speech.empty()) {
    speech_output_.add_silence(speech);
  }
}

}  // namespace speechprivacy
