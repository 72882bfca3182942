#include "speechprivacy/privacy_filter.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "speechprivacy/detect/analyser.h"
#include "speechprivacy/mask/murmur.h"
#include "speechprivacy/scrub/scrubber.h"
#include "speechprivacy/spectral/resynthesis.h"

namespace speechprivacy {

static_assert(PrivacyFilter::kNominalLatencyMs == (Analyser::kDelayHops + 1) * kNominalHopMs);

const char* alteration_note(Mode mode) {
  switch (mode) {
    case Mode::kMask:
      return "Audio altered by speechprivacy: speech removed, synthetic murmur added";
    case Mode::kMute:
      return "Audio altered by speechprivacy: speech removed by muting";
    default:
      return "Audio altered by speechprivacy: speech removed";
  }
}

class PrivacyFilter::Path {
 public:
  Path(const AudioFormat& format, std::uint64_t seed, Observer observer)
      : stft_(format.rate_hz),
        random_(seed),
        analyser_(format.channels, stft_),
        scrubber_(stft_.bins(), random_),
        murmur_(random_),
        resynthesis_(format.channels, stft_, analyser_.input(), Analyser::kDelayHops),
        spectrum_(stft_.bins()),
        observer_(std::move(observer)) {}

  void apply(const PrivacySettings& settings) {
    settings_ = settings;
    analyser_.set_sensitivity(static_cast<float>(settings.sensitivity));
    scrubber_.set_sensitivity(static_cast<float>(settings.sensitivity));
    murmur_.set_level_db(static_cast<float>(settings.level_db));
  }

  void process(std::span<const float> input, std::size_t real_samples, std::span<float> output) {
    analyser_.process(input, real_samples);
    if (!analyser_.gate().is_open() && settings_.gate == GateMode::kAuto) {
      scrubber_.observe(analyser_.frame());
      resynthesis_.pass(output);
    } else if (settings_.mode == Mode::kMute) {
      std::ranges::fill(spectrum_, Bin{});
      resynthesis_.replace(spectrum_, 0, output);
    } else {
      Bands background_share;
      analyser_.estimate_background_share(background_share);
      scrubber_.scrub(analyser_.frame(), background_share, spectrum_);
      murmur_.add_to(spectrum_, settings_.mode == Mode::kMask && wants_murmur());
      resynthesis_.replace(spectrum_, scrubber_.offset(), output);
    }
    report();
  }

 private:
  // The murmur has to fade out before the gate shuts.
  bool wants_murmur() const {
    return analyser_.gate().frames_since_speech() + Murmur::kFadeFrames <= Gate::kHoldFrames;
  }

  void report() {
    const InputHistory::Hop& hop = analyser_.input().hop(Analyser::kDelayHops);
    const bool speech = analyser_.gate().speech();
    const bool open = analyser_.gate().is_open();
    if (hop.real_samples > 0 && observer_) {
      observer_({.position = position_,
                 .samples = hop.real_samples,
                 .speech_probability = analyser_.speech_probability(),
                 .speech = speech || previous_frame_speech_,
                 .gate_open = open || previous_frame_open_,
                 .touched = resynthesis_.touched(),
                 .faulty = hop.faulty});
    }
    position_ += hop.real_samples;
    previous_frame_speech_ = speech;
    previous_frame_open_ = open;
  }

  PrivacySettings settings_;
  Stft stft_;
  Random random_;
  Analyser analyser_;
  Scrubber scrubber_;
  Murmur murmur_;
  Resynthesis resynthesis_;
  Spectrum spectrum_;
  Observer observer_;
  std::uint64_t position_ = 0;
  bool previous_frame_speech_ = false;
  bool previous_frame_open_ = false;
};

PrivacyFilter::PrivacyFilter(const AudioFormat& format, const PrivacySettings& settings,
                             std::uint64_t seed, Observer observer)
    : HopProcessor(format, hop_samples_at(format.rate_hz), Analyser::kDelayHops),
      path_(std::make_unique<Path>(format, seed, std::move(observer))) {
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

void PrivacyFilter::process_hop(std::span<const float> input, std::size_t real_samples,
                                std::span<float> output) {
  path_->process(input, real_samples, output);
}

}  // namespace speechprivacy
