#include "speechprivacy/privacy_filter.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "speechprivacy/anonymise/voice_changer.h"
#include "speechprivacy/detect/analyser.h"
#include "speechprivacy/mask/murmur.h"
#include "speechprivacy/scrub/scrubber.h"
#include "speechprivacy/separate/speech_estimate.h"
#include "speechprivacy/spectral/overlap_add.h"
#include "speechprivacy/spectral/resynthesis.h"

namespace speechprivacy {

static_assert(PrivacyFilter::kNominalLatencyMs == Analyser::kLatencyHops * kNominalHopMs);

const char* alteration_note(Mode mode) {
  switch (mode) {
    case Mode::kMask:
      return "Audio altered by speechprivacy: speech removed, synthetic murmur added";
    case Mode::kMute:
      return "Audio altered by speechprivacy: speech removed by muting";
    case Mode::kAnonymise:
      return "Audio altered by speechprivacy: voices replaced, words kept";
    default:
      return "Audio altered by speechprivacy: speech removed";
  }
}

class PrivacyFilter::Path {
 public:
  Path(const AudioFormat& format, std::uint64_t seed)
      : stft_(format.rate_hz),
        random_(seed),
        analyser_(format.channels, stft_),
        scrubber_(stft_.bins(), random_),
        murmur_(random_),
        speech_(analyser_, stft_),
        voice_(VoiceMethod::kResynth, stft_.bins(), random_),
        resynthesis_(format.channels, stft_, analyser_.input(), Analyser::kDelayHops),
        speech_output_(stft_),
        spectrum_(stft_.bins()) {}

  void apply(const PrivacySettings& settings) {
    settings_ = settings;
    analyser_.set_sensitivity(static_cast<float>(settings.sensitivity));
    scrubber_.set_sensitivity(static_cast<float>(settings.sensitivity));
    murmur_.set_level_db(static_cast<float>(settings.level_db));
  }

  HopReport process(const Hop& hop) {
    analyser_.process(hop.input);
    if (!analyser_.gate().is_open() && settings_.gate == GateMode::kAuto) {
      scrubber_.observe(analyser_.frame());
      voice_.rest();
      resynthesis_.pass(hop.output);
      write_no_speech(hop.speech);
    } else if (settings_.mode == Mode::kMute) {
      std::ranges::fill(spectrum_, Bin{});
      resynthesis_.replace(spectrum_, 0, hop.output);
      write_no_speech(hop.speech);
    } else {
      scrub(hop);
    }
    HopReport report = analyser_.report();
    report.touched = resynthesis_.touched();
    return report;
  }

 private:
  void scrub(const Hop& hop) {
    Bands background_share;
    analyser_.estimate_background_share(background_share);
    scrubber_.scrub(analyser_.frame(), background_share, spectrum_);
    // The murmur has to fade out before the gate shuts.
    murmur_.add_to(spectrum_, settings_.mode == Mode::kMask &&
                                  analyser_.gate().speech_lasts(Murmur::kFadeFrames));
    if (settings_.mode == Mode::kAnonymise) {
      speech_.weigh(background_share);
      voice_.add_to(spectrum_, speech_.in_downmix());
    }
    resynthesis_.replace(spectrum_, scrubber_.offset(), hop.output);
    if (!hop.speech.empty()) {
      speech_.weigh(background_share);
      speech_output_.add(speech_.in_channel(0), hop.speech);
    }
  }

  void write_no_speech(std::span<float> speech) {
    if (!speech.empty()) {
      speech_output_.add_silence(speech);
    }
  }

  PrivacySettings settings_;
  Stft stft_;
  Random random_;
  Analyser analyser_;
  Scrubber scrubber_;
  Murmur murmur_;
  SpeechEstimate speech_;
  VoiceChanger voice_;
  Resynthesis resynthesis_;
  OverlapAdd speech_output_;
  Spectrum spectrum_;
};

PrivacyFilter::PrivacyFilter(const AudioFormat& format, const PrivacySettings& settings,
                             std::uint64_t seed, HopObserver observer)
    : HopProcessor(format, hop_samples_at(format.rate_hz), Analyser::kLatencyHops),
      path_(std::make_unique<Path>(format, seed)),
      observer_(std::move(observer)) {
  set_settings(settings);
}

PrivacyFilter::~PrivacyFilter() = default;

void PrivacyFilter::set_settings(const PrivacySettings& settings) {
  // Written so that NaN is refused too.
  if (!(settings.sensitivity >= 0 && settings.sensitivity <= 1)) {
    throw std::invalid_argument("sensitivity must be from 0 to 1");
  }
  if (!(settings.level_db >= kMinLevelDb && settings.level_db <= kMaxLevelDb)) {
    throw std::invalid_argument("the murmur's level must be from -100 to 0 dB");
  }
  path_->apply(settings);
}

void PrivacyFilter::process_hop(const Hop& hop) {
  if (const HopReport report = path_->process(hop); report.samples > 0 && observer_) {
    observer_(report);
  }
}

}  // namespace speechprivacy
