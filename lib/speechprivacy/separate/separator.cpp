#include "speechprivacy/separate/separator.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "speechprivacy/adaptive/adaptive_cutter.h"
#include "speechprivacy/ica/block_stream.h"
#include "speechprivacy/iva/iva.h"
#include "speechprivacy/privacy_path.h"
#include "speechprivacy/spatial/direction_finder.h"
#include "speechprivacy/spectral/channel_frame.h"

namespace speechprivacy {
namespace {

using Blocks = std::unique_ptr<ica::BlockStream>;

// Hands on a split that was made in the time domain.
class KnownTalker final : public Unmixer {
 public:
  explicit KnownTalker(const AudioFormat& format)
      : stft_(format.rate_hz),
        talker_(format.channels, stft_.hop_samples(), Analyser::kDelayHops + 1) {}

  void push(const InputHop& talker) { talker_.push(talker); }

  void split(const Analyser& analyser, std::span<Bin> talker) override {
    analyse_channel(stft_, talker_, 1, analyser.reference(), talker);
  }

  void talker_in(std::size_t channel, std::span<Bin> talker) override {
    analyse_channel(stft_, talker_, Analyser::kDelayHops, channel, talker);
  }

 private:
  Stft stft_;
  InputHistory talker_;
};

// What all separators share: they report the talker's direction on the side.
class Locating : public Separator {
 protected:
  Locating(const AudioFormat& format, std::size_t latency_hops, double spacing_m,
           const SeparatorObservers& observers)
      : Separator(format, hop_samples_at(format.rate_hz), latency_hops),
        finder_(spacing_m > 0 && format.channels > 1 && observers.direction
                    ? std::make_unique<DirectionFinder>(format, spacing_m)
                    : nullptr),
        observers_(observers) {}

  virtual void separate(const Hop& hop) = 0;
  const SeparatorObservers& observers() const { return observers_; }

 private:
  void process_hop(const Hop& hop) final {
    if (const auto direction = finder_ ? finder_->process(hop.input) : std::nullopt) {
      observers_.direction(finder_->position(), *direction);
    }
    separate(hop);
  }

  std::unique_ptr<DirectionFinder> finder_;
  SeparatorObservers observers_;
};

std::unique_ptr<Unmixer> spectral_unmixer(const AudioFormat& format, SeparatorMethod method) {
  return method == SeparatorMethod::kMask ? nullptr : make_iva(format);
}

class Scrubbed final : public Locating {
 public:
  Scrubbed(const AudioFormat& format, const SeparatorSettings& settings, Blocks blocks,
           std::uint64_t seed, const SeparatorObservers& observers)
      : Locating(format, Analyser::kLatencyHops + (blocks ? blocks->delay_hops() : 0),
                 settings.mic_spacing_m, observers),
        blocks_(std::move(blocks)),
        path_(format, blocks_ ? known_talker(format) : spectral_unmixer(format, settings.method),
              seed) {
    path_.apply({});
  }

  void set_sensitivity(double sensitivity) override { path_.apply({.sensitivity = sensitivity}); }

 private:
  std::unique_ptr<Unmixer> known_talker(const AudioFormat& format) {
    auto made = std::make_unique<KnownTalker>(format);
    known_talker_ = made.get();
    return made;
  }

  void separate(const Hop& hop) override {
    Hop delayed = hop;
    if (blocks_) {
      const auto [input, talker] = blocks_->process(hop.input);
      delayed.input = input;
      known_talker_->push(talker);
    }
    if (const HopReport report = path_.process(delayed); report.samples > 0 && observers().hop) {
      observers().hop(report);
    }
  }

  Blocks blocks_;
  // The path owns it.
  KnownTalker* known_talker_ = nullptr;
  PrivacyPath path_;
};

// Each channel less the speech that the network finds in it.
class BareSpectral final : public Locating {
 public:
  BareSpectral(const AudioFormat& format, const SeparatorSettings& settings,
               const SeparatorObservers& observers)
      : Locating(format, Analyser::kLatencyHops, settings.mic_spacing_m, observers),
        stft_(format.rate_hz),
        separation_(format.channels, stft_, spectral_unmixer(format, settings.method)),
        speech_by_channel_(format.channels, OverlapAdd(stft_)),
        speech_(stft_.hop_samples()) {}

 private:
  void separate(const Hop& hop) override {
    separation_.process(hop.input);
    separation_.weigh();
    const std::size_t channels = speech_by_channel_.size();
    for (std::size_t channel = 0; channel < channels; ++channel) {
      speech_by_channel_[channel].add(separation_.speech_in(channel), speech_);
      const auto mixture = separation_.analyser().input().samples(Analyser::kDelayHops, channel);
      for (std::size_t i = 0; i < mixture.size(); ++i) {
        hop.output[i * channels + channel] = mixture[i] - speech_[i];
      }
      if (channel == 0 && !hop.speech.empty()) {
        std::ranges::copy(speech_, hop.speech.begin());
      }
    }
  }

  Stft stft_;
  Separation separation_;
  std::vector<OverlapAdd> speech_by_channel_;
  std::vector<float> speech_;
};

// Each channel less the talker's independent component.
class BareBlocks final : public Locating {
 public:
  BareBlocks(const AudioFormat& format, const SeparatorSettings& settings, Blocks blocks,
             const SeparatorObservers& observers)
      : Locating(format, blocks->delay_hops() + 1, settings.mic_spacing_m, observers),
        blocks_(std::move(blocks)) {}

 private:
  void separate(const Hop& hop) override {
    const auto [input, talker] = blocks_->process(hop.input);
    std::ranges::transform(input.samples, talker.samples, hop.output.begin(), std::minus());
    const std::size_t channels = format().channels;
    for (std::size_t i = 0; i < hop.speech.size(); ++i) {
      hop.speech[i] = talker.samples[i * channels];
    }
  }

  Blocks blocks_;
};

void check(const AudioFormat& format, const SeparatorSettings& settings) {
  const bool works_on_one =
      settings.method == SeparatorMethod::kAuto || settings.method == SeparatorMethod::kMask;
  if (checked(format).channels == 1 && !works_on_one) {
    throw std::invalid_argument(
        "this method unmixes two or more microphones, but the input is mono: use auto or mask");
  }
  if (settings.block_ms < kMinBlockMs || settings.block_ms > kMaxBlockMs) {
    throw std::invalid_argument("a block must be from " + std::to_string(kMinBlockMs) + " to " +
                                std::to_string(kMaxBlockMs) + " ms long");
  }
  if (!(settings.mic_spacing_m >= 0 && settings.mic_spacing_m <= kMaxMicSpacingM)) {
    throw std::invalid_argument("the microphones' spacing must be from 0 to 1 m");
  }
  if (settings.templates.empty()) {
    throw std::invalid_argument("there must be at least one noise template");
  }
}

// Null for a method that has no blocks.
std::unique_ptr<ica::Cutter> make_cutter(const AudioFormat& format,
                                         const SeparatorSettings& settings,
                                         const SeparatorObservers& observers) {
  const Eigen::Index block = Eigen::Index{format.rate_hz} * settings.block_ms / 1000;
  switch (settings.method) {
    case SeparatorMethod::kFastIca:
      return ica::make_even_cutter(format, IcaMethod::kFastIca, settings.contrast, block);
    case SeparatorMethod::kJade:
      return ica::make_even_cutter(format, IcaMethod::kJade, settings.contrast, block);
    case SeparatorMethod::kKernel:
      return ica::make_even_cutter(format, IcaMethod::kKernel, settings.contrast, block);
    case SeparatorMethod::kAdaptive:
      return ica::make_adaptive_cutter(format, settings.templates, settings.contrast, block,
                                       observers);
    default:
      return nullptr;
  }
}

}  // namespace

std::unique_ptr<Separator> make_separator(const AudioFormat& format,
                                          const SeparatorSettings& settings, std::uint64_t seed,
                                          const SeparatorObservers& observers) {
  check(format, settings);
  Blocks blocks;
  if (auto cutter = make_cutter(format, settings, observers)) {
    blocks = std::make_unique<ica::BlockStream>(format.channels, hop_samples_at(format.rate_hz),
                                                std::move(cutter));
  }
  if (settings.scrub) {
    return std::make_unique<Scrubbed>(format, settings, std::move(blocks), seed, observers);
  }
  if (blocks) {
    return std::make_unique<BareBlocks>(format, settings, std::move(blocks), observers);
  }
  return std::make_unique<BareSpectral>(format, settings, observers);
}

}  // namespace speechprivacy
