#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/spectral/stft.h"
#include "speechprivacy/stream/input_history.h"
#include "speechprivacy/stream/prefetch.h"

namespace speechprivacy {

// Overlaps and adds frames that are either the input itself or a new mono signal. A hop between
// two untouched frames is the input, bit for bit, and costs no transform.
class Resynthesis {
 public:
  // Each frame starts with the hop of age `age` in `input`. Both references must outlive this.
  Resynthesis(int channels, Stft& stft, const InputHistory& input, std::size_t age);

  void prefetch() const { speechprivacy::prefetch(tail_); }

  // Each takes the next frame and writes the interleaved hop with which it starts.
  void pass(std::span<float> output);
  // Every channel gets the same signal, or their difference would show what was replaced.
  void replace(std::span<const Bin> spectrum, float offset, std::span<float> output);

  // Whether the hop last written differs from the input.
  bool touched() const { return touched_; }

 private:
  template <class Sample>
  void write(std::span<float> output, Sample sample) const;

  std::size_t channels_;
  Stft& stft_;
  const InputHistory& input_;
  std::size_t age_;
  // The later half of the previous frame, if that was replaced.
  bool has_tail_ = true;
  std::vector<float> tail_;
  bool touched_ = true;
};

}  // namespace speechprivacy
