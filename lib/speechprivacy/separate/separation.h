#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "speechprivacy/detect/analyser.h"
#include "speechprivacy/separate/high_range.h"
#include "speechprivacy/separate/unmixer.h"

namespace speechprivacy {

// The analyser's frame as parts that add up to it, each with the background's share of every band.
// One microphone gives one part. With an unmixer, part 1 is what comes from the talker's place and
// part 0 the rest. The network judges each, so that no word depends on the unmixing being good.
class Separation {
 public:
  // `stft` must outlive this. `unmixer` may be null.
  Separation(int channels, Stft& stft, std::unique_ptr<Unmixer> unmixer);

  void set_sensitivity(float sensitivity) { analyser_.set_sensitivity(sensitivity); }

  void process(const InputHop& hop);

  const Analyser& analyser() const { return analyser_; }

  std::size_t most_parts() const { return unmixer_ ? kParts : 1; }
  std::size_t parts() const { return was_split_[model::kLookAhead] ? kParts : 1; }
  const Frame& frame(std::size_t part) const {
    return parts() == 1 ? analyser_.frame() : parts_[part].frames[model::kLookAhead];
  }

  // Works out the shares, which the two calls after it need.
  void weigh();
  const Bands& background_share(std::size_t part) const { return shares_[part]; }
  // The talkers as a channel has them. Valid until the next call.
  std::span<const Bin> speech_in(std::size_t channel);

 private:
  static constexpr std::size_t kParts = 2;

  struct Part {
    History<Frame, model::kLookAhead + 1> frames;
    Network network;
  };

  float split();
  const Bands& whole_share();
  void add_speech(std::size_t part, std::span<const Bin> spectrum);

  Stft& stft_;
  Analyser analyser_;
  HighRange high_range_;
  std::unique_ptr<Unmixer> unmixer_;
  std::vector<Part> parts_;
  History<bool, model::kLookAhead + 1> was_split_;
  std::size_t frames_left_to_listen_ = 0;
  Bands whole_share_{};
  bool knows_whole_share_ = false;
  std::array<Bands, kParts> shares_{};
  Spectrum rest_;
  Spectrum talker_;
  Spectrum speech_;
};

}  // namespace speechprivacy
