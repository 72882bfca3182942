#include "speechprivacy/separate/separation.h"

#include <algorithm>
#include <utility>

#include "speechprivacy/spectral/channel_frame.h"

namespace speechprivacy {
namespace {

// Channels that differ by less than -45 dB are copies, dead, or too close together to unmix.
constexpr float kUsefulNovelty = 3e-5F;
// They stay in use for ten seconds after they last differed.
constexpr std::size_t kUsefulFrames = 625;

void subtract(std::span<const Bin> part, std::span<Bin> whole) {
  for (std::size_t bin = 0; bin < part.size(); ++bin) {
    whole[bin] -= part[bin];
  }
}

}  // namespace

Separation::Separation(int channels, Stft& stft, std::unique_ptr<Unmixer> unmixer)
    : stft_(stft),
      analyser_(channels, stft),
      high_range_(stft.bins()),
      unmixer_(std::move(unmixer)),
      rest_(channels > 1 ? stft.bins() : 0),
      talker_(rest_.size()),
      speech_(stft.bins()) {
  if (unmixer_) {
    parts_.resize(kParts, {decltype(Part::frames)(Frame{.spectrum = speech_}), Network()});
  }
}

void Separation::process(const InputHop& hop) {
  knows_whole_share_ = false;
  if (!unmixer_) {
    analyser_.process(hop);
    return;
  }
  const float probability = analyser_.listen(hop);
  analyser_.judge(std::max(probability, split()));
  unmixer_->learn(analyser_.gate().speech() ? &whole_share() : nullptr);
}

// Returns the probability of speech in either part.
float Separation::split() {
  const Frame& whole = analyser_.newest_frame();
  Frame& rest = parts_[0].frames.advance();
  Frame& talker = parts_[1].frames.advance();
  unmixer_->split(analyser_, talker.spectrum);

  const bool was_listening = frames_left_to_listen_ > 0;
  if (analyser_.newest_novelty() > kUsefulNovelty) {
    frames_left_to_listen_ = kUsefulFrames;
  } else if (was_listening) {
    --frames_left_to_listen_;
  }
  was_split_.advance() = frames_left_to_listen_ > model::kLookAhead;
  if (frames_left_to_listen_ == 0) {
    return 0;
  }

  rest.spectrum = whole.spectrum;
  subtract(talker.spectrum, rest.spectrum);
  rest.offset = whole.offset;
  for (Frame* frame : {&rest, &talker}) {
    measure_band_power(frame->spectrum, frame->power);
    frame->shows_scene = whole.shows_scene;
  }
  if (!was_listening) {
    // Until now the rest was the whole, and there was no talker's part.
    parts_[0].network = analyser_.network();
    parts_[1].network = Network();
    parts_[1].network.hear(talker.power);
    return 0;
  }
  return std::max(parts_[0].network.hear(rest.power), parts_[1].network.hear(talker.power));
}

const Bands& Separation::whole_share() {
  if (!std::exchange(knows_whole_share_, true)) {
    analyser_.estimate_background_share(whole_share_);
    if (const Frame& whole = analyser_.frame(); whole.shows_scene && !whole.unjudged) {
      high_range_.process(whole.power, whole_share_);
    }
  }
  return whole_share_;
}

void Separation::weigh() {
  // Above the network's range, and in a frame that it could not judge, that stands for each part.
  std::fill_n(shares_.begin(), parts(), whole_share());
  if (parts() > 1 && !analyser_.frame().unjudged) {
    for (std::size_t part = 0; part < kParts; ++part) {
      parts_[part].network.estimate_background_share(shares_[part]);
    }
    unmixer_->refine(whole_share_, shares_[0], shares_[1]);
  }
}

std::span<const Bin> Separation::speech_in(std::size_t channel) {
  std::ranges::fill(speech_, Bin{});
  if (rest_.empty()) {
    add_speech(0, analyser_.frame().spectrum);
    return speech_;
  }
  // The analyser's frame will not do: it is of whichever channel was the reference at the time.
  analyse_channel(stft_, analyser_.input(), Analyser::kDelayHops, channel, rest_);
  if (parts() > 1) {
    unmixer_->talker_in(channel, talker_);
    subtract(talker_, rest_);
    add_speech(1, talker_);
  }
  add_speech(0, rest_);
  return speech_;
}

void Separation::add_speech(std::size_t part, std::span<const Bin> spectrum) {
  Bands speech_share;
  std::ranges::transform(shares_[part], speech_share.begin(),
                         [](float share) { return 1 - share; });
  add_weighted(speech_share, spectrum, speech_);
}

}  // namespace speechprivacy
