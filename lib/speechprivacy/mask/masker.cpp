#include "speechprivacy/mask/masker.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "speechprivacy/mask/murmur.h"
#include "speechprivacy/mask/reverberation.h"
#include "speechprivacy/mask/scramble.h"
#include "speechprivacy/spectral/overlap_add.h"
#include "speechprivacy/stream/input_history.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy {
namespace {

// Where pauses are digital silence, following the short ones would give away the words' rhythm.
constexpr std::size_t kBridgedHops = 6;

std::size_t frame_samples(const AudioFormat& format, const MaskSettings& settings) {
  return (checked(format).rate_hz * settings.frame_ms + 500) / 1000;
}

// What all methods share: they ask whether a hop is speech, and give every channel the same sound.
class MonoMasker : public Masker {
 protected:
  MonoMasker(const AudioFormat& format, std::size_t hop_samples, std::size_t latency_hops)
      : Masker(format, hop_samples, latency_hops), masked_(hop_samples) {}

  virtual void mask(const InputHop& input, bool is_speech, std::span<float> masked) = 0;

 private:
  void process_hop(const Hop& hop) final {
    const std::span<const float> samples = hop.input.samples;
    // Counting vectorises. Stopping at the first would be slower on silence, the usual input.
    const bool audible =
        sum_over<int>(samples.size(), [=](std::size_t i) { return samples[i] != 0; }) > 0;
    silent_hops_ = audible ? 0 : std::min(silent_hops_, kBridgedHops) + 1;
    const bool is_speech = silent_hops_ <= kBridgedHops && hop.input.activity == Activity::kSpeech;
    const std::size_t channels = format().channels;
    if (channels == 1) {
      mask(hop.input, is_speech, hop.output);
      return;
    }
    mask(hop.input, is_speech, masked_);
    for (std::size_t i = 0; i < masked_.size(); ++i) {
      std::fill_n(&hop.output[i * channels], channels, masked_[i]);
    }
  }

  std::vector<float> masked_;
  std::size_t silent_hops_ = kBridgedHops;
};

// Without latency, since it goes by the hop before.
class MurmurMasker final : public MonoMasker {
 public:
  MurmurMasker(const AudioFormat& format, std::uint64_t seed)
      : MonoMasker(format, hop_samples_at(format.rate_hz), 0),
        stft_(format.rate_hz),
        random_(seed),
        murmur_(random_),
        output_(stft_),
        spectrum_(stft_.bins()) {}

  void set_level_db(float level_db) override { murmur_.set_level_db(level_db); }

 private:
  void mask(const InputHop& /*input*/, bool is_speech, std::span<float> masked) override {
    std::fill_n(spectrum_.data(), Murmur::kBins, Bin{});
    if (murmur_.add_to(spectrum_, is_speech)) {
      output_.add(spectrum_, masked);
    } else {
      output_.add_silence(masked);
    }
  }

  Stft stft_;
  Random random_;
  Murmur murmur_;
  OverlapAdd output_;
  Spectrum spectrum_;
};

// The methods that rearrange the talker's own sound, which is the mean of the channels.
class Rearranger : public MonoMasker {
 protected:
  Rearranger(const AudioFormat& format, std::size_t hop_samples, std::size_t latency_hops,
             int reverb_ms)
      : MonoMasker(format, hop_samples, latency_hops),
        input_(format.channels, hop_samples, 1),
        reverberation_(format.rate_hz, reverb_ms),
        mean_(hop_samples) {}

  // `speech` is empty for a hop without speech, and short at a drain.
  virtual void rearrange(std::span<const float> speech, std::span<float> masked) = 0;

 private:
  void mask(const InputHop& input, bool is_speech, std::span<float> masked) final {
    input_.push(input);
    const float weight = 1 / static_cast<float>(input_.channels());
    std::ranges::fill(mean_, 0.0F);
    for (std::size_t channel = 0; channel < input_.channels(); ++channel) {
      const std::span<const float> samples = input_.samples(0, channel);
      for (std::size_t i = 0; i < samples.size(); ++i) {
        mean_[i] += weight * samples[i];
      }
    }
    rearrange(std::span(mean_).first(is_speech ? input.real_samples : 0), masked);
    reverberation_.process(masked.first(input.real_samples));
  }

  InputHistory input_;
  Reverberation reverberation_;
  std::vector<float> mean_;
};

// Without latency, since it draws on the past alone.
class ScrambleMasker final : public Rearranger {
 public:
  ScrambleMasker(const AudioFormat& format, const MaskSettings& settings, std::uint64_t seed)
      : Rearranger(format, hop_samples_at(format.rate_hz), 0, settings.reverb_ms),
        random_(seed),
        scramble_(format.rate_hz, frame_samples(format, settings), random_) {}

 private:
  void rearrange(std::span<const float> speech, std::span<float> masked) override {
    scramble_.process(speech, masked);
  }

  Random random_;
  Scramble scramble_;
};

class ReverseMasker final : public Rearranger {
 public:
  ReverseMasker(const AudioFormat& format, const MaskSettings& settings)
      : Rearranger(format, frame_samples(format, settings), 1, settings.reverb_ms),
        phaseless_(settings.method == MaskMethod::kPhaseless) {}

 private:
  void rearrange(std::span<const float> speech, std::span<float> masked) override {
    std::fill(std::ranges::reverse_copy(speech, masked.begin()).out, masked.end(), 0.0F);
    // The real part of a spectrum is that of (x[n] + x[-n]) / 2, so no transform is needed.
    for (std::size_t i = 0; i < speech.size() && phaseless_; ++i) {
      masked[i] = (masked[i] + speech[i + 1 < speech.size() ? i + 1 : 0]) / 2;
    }
  }

  bool phaseless_;
};

}  // namespace

std::unique_ptr<Masker> make_masker(const AudioFormat& format, const MaskSettings& settings,
                                    std::uint64_t seed) {
  if (settings.frame_ms < kMinMaskFrameMs || settings.frame_ms > kMaxMaskFrameMs) {
    throw std::invalid_argument("a masker's frame must be from 20 to 2000 ms");
  }
  if (settings.reverb_ms < 0 || settings.reverb_ms > kMaxReverbMs) {
    throw std::invalid_argument("reverberation must be from 0 to 5000 ms");
  }
  switch (settings.method) {
    case MaskMethod::kMurmur:
      return std::make_unique<MurmurMasker>(format, seed);
    case MaskMethod::kScramble:
      return std::make_unique<ScrambleMasker>(format, settings, seed);
    default:
      return std::make_unique<ReverseMasker>(format, settings);
  }
}

}  // namespace speechprivacy
