#include "speechprivacy/detect/analyser.h"

#include <algorithm>

#include "speechprivacy/spectral/channel_frame.h"
#include "speechprivacy/stream/prefetch.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

// Words come among other words, and false alarms alone.
constexpr float kConversationAllowance = 1.7F;
// A run of audio shorter than this between two drains is too little to tell speech by.
constexpr std::size_t kFewestHopsToJudge = 8;
// A residual 70 dB down is what the fit leaves of a channel that only repeats another.
constexpr float kLeastNovelty = 1e-7F;

float total_of(const Bands& power) { return sum_of(std::span(power).first(kNetworkBands)); }

bool is_silent(float total_power) { return total_power <= kNetworkBands * kSilentPower; }

}  // namespace

Analyser::Analyser(int channels, Stft& stft)
    : stft_(stft),
      input_(channels, stft.hop_samples(), kDelayHops + 1),
      channels_(channels > 1 ? channels : 0, Spectrum(stft.bins())),
      residuals_(channels),
      frames_(Frame{.spectrum = Spectrum(stft.bins())}),
      side_listeners_(channels - 1),
      gate_(kHoldFrames, kConversationAllowance) {}

float Analyser::listen(const InputHop& hop) {
  Frame& newest = frames_.advance();
  input_.prefetch();
  prefetch(newest.spectrum, newest.power);
  input_.push(hop);
  network_.prefetch();
  transform(newest);
  float probability = network_.hear(newest.power);
  novelty_ = 0;
  const std::span<const Bands> residuals = residuals_.process(channels_, reference());
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    const float power = total_of(residuals[i]);
    const float novelty = is_silent(power) ? 0 : power / (total_of(newest.power) + kSilentPower);
    probability =
        std::max(probability, side_listeners_[i].hear(residuals[i], novelty > kLeastNovelty));
    novelty_ = std::max(novelty_, novelty);
  }
  return probability;
}

void Analyser::transform(Frame& newest) {
  if (channels_.empty()) {
    newest.offset = analyse_channel(stft_, input_, 1, 0, newest.spectrum);
  } else {
    for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
      analyse_channel(stft_, input_, 1, channel, channels_[channel]);
    }
    reference_.process(channels_, gate_.speech());
    std::ranges::copy(channels_[reference()], newest.spectrum.begin());
    newest.offset = input_.offset(reference());
  }
  measure_band_power(newest.spectrum, newest.power);
  const std::size_t real_samples = input_.hop(1).real_samples + input_.hop(0).real_samples;
  newest.shows_scene =
      real_samples == 2 * stft_.hop_samples() && !is_silent(total_of(newest.power));
}

float Analyser::SideListener::hear(const Bands& power, bool audible) {
  if (audible) {
    frames_left_to_judge = model::kLookAhead + 1;
  }
  // Many cameras send one microphone twice, which leaves nothing here to listen to.
  if (frames_left_to_judge == 0) {
    return 0;
  }
  --frames_left_to_judge;
  return network.hear(power);
}

void Analyser::judge(float speech_probability) {
  const bool was_speech = gate_.speech();
  const bool was_open = gate_.is_open();
  move_gate(speech_probability);
  report_ = {.position = report_.position + report_.samples,
             .samples = input_.hop(kDelayHops).real_samples,
             .speech_probability = speech_probability,
             .speech = gate_.speech() || was_speech,
             .gate_open = gate_.is_open() || was_open,
             .faulty = input_.hop(kDelayHops).faulty};
}

void Analyser::move_gate(float speech_probability) {
  const std::size_t real_samples = input_.hop(0).real_samples;
  const bool draining = real_samples < stft_.hop_samples();
  if (!draining) {
    ++hops_since_start_;
    ended_too_soon_ = false;
  } else if (input_.hop(1).real_samples == stft_.hop_samples() || real_samples > 0) {
    ended_too_soon_ = hops_since_start_ < kFewestHopsToJudge;
    hops_since_start_ = 0;
  }

  const InputHistory::Hop& earlier = input_.hop(kDelayHops);
  const InputHistory::Hop& later = input_.hop(kDelayHops - 1);
  const bool faulty = earlier.faulty || later.faulty;
  frames_[model::kLookAhead].unjudged = ended_too_soon_;
  // Padding takes no time, so the gate comes out of a packet loss as it went in.
  if (earlier.real_samples + later.real_samples > 0) {
    gate_.process(speech_probability, draining || faulty || earlier.real_samples == 0);
    if (std::max(earlier.activity, later.activity) == Activity::kSpeech) {
      gate_.add_speech();
    }
  }
}

void Analyser::estimate_background_share(Bands& share) const {
  share.fill(0);
  if (!frame().unjudged) {
    network_.estimate_background_share(share);
  }
}

}  // namespace speechprivacy
