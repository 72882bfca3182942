#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/detect/gate.h"
#include "speechprivacy/detect/hop_report.h"
#include "speechprivacy/detect/network.h"
#include "speechprivacy/spatial/reference.h"
#include "speechprivacy/spatial/residuals.h"
#include "speechprivacy/spectral/bands.h"
#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/history.h"
#include "speechprivacy/stream/input_history.h"

namespace speechprivacy {

// One frame of one signal.
struct Frame {
  Spectrum spectrum;
  Bands power{};
  // The constant that was taken out before the transform.
  float offset = 0;
  // Neither padding nor digital silence: the frame shows what the scene sounds like.
  bool shows_scene = false;
  // The network had too little to go on, so no part of the frame may be kept.
  bool unjudged = false;
};

// The listening half of the signal path: input, STFT, network and gate. Unless it says newest, all
// that it reports is about one frame, `model::kLookAhead` frames behind the input.
class Analyser {
 public:
  // The age in `input()` of the earlier of that frame's two hops.
  static constexpr std::size_t kDelayHops = model::kLookAhead + 1;
  static constexpr std::size_t kLatencyHops = kDelayHops + 1;
  // How long the gate stays open after speech: 256 ms.
  static constexpr std::size_t kHoldFrames = 16;

  // `stft` must outlive the analyser.
  Analyser(int channels, Stft& stft);

  void set_sensitivity(float sensitivity) { gate_.set_sensitivity(sensitivity); }

  // A hop that is marked as speech counts as speech. No other mark has any effect.
  void process(const InputHop& hop) { judge(listen(hop)); }

  // The two halves of `process`, for a caller with listeners of its own.
  float listen(const InputHop& hop);
  void judge(float speech_probability);

  const InputHistory& input() const { return input_; }
  std::size_t reference() const { return reference_.index(); }
  // Empty for one channel.
  std::span<const Spectrum> newest_channels() const { return channels_; }
  // The greatest power in any newest channel that the reference does not predict, against its own.
  float newest_novelty() const { return novelty_; }
  const Frame& newest_frame() const { return frames_[0]; }
  const Network& network() const { return network_; }

  // Of the reference channel.
  const Frame& frame() const { return frames_[model::kLookAhead]; }
  const Gate& gate() const { return gate_; }
  // On the earlier of the frame's two hops, which the frame before covers too.
  const HopReport& report() const { return report_; }

  // The background's share of the frame's power. Above the network's range it is zero.
  void estimate_background_share(Bands& share) const;

 private:
  // Listens for a talker whom the reference channel lacks or hides.
  struct SideListener {
    float hear(const Bands& power, bool audible);

    Network network;
    std::size_t frames_left_to_judge = 0;
  };

  void transform(Frame& newest);
  void move_gate(float speech_probability);

  Stft& stft_;
  InputHistory input_;
  std::vector<Spectrum> channels_;
  ReferenceChannel reference_;
  Residuals residuals_;
  float novelty_ = 0;
  History<Frame, model::kLookAhead + 1> frames_;
  Network network_;
  std::vector<SideListener> side_listeners_;
  Gate gate_;
  HopReport report_;
  std::size_t hops_since_start_ = 0;
  bool ended_too_soon_ = false;
};

}  // namespace speechprivacy
