#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/stream/format.h"
#include "speechprivacy/stream/hop.h"

namespace speechprivacy {

// The most recent hops of input, by channel. Where a channel's hop holds a value that is not finite
// or far beyond full scale, or only vanishingly small ones, the hop is faulty and becomes silence.
class InputHistory {
 public:
  struct Hop {
    // Fewer than a whole hop only at the end of a stream, and none before its start.
    std::size_t real_samples = 0;
    bool faulty = false;
    Activity activity = Activity::kNoSpeech;
  };

  InputHistory(int channels, std::size_t hop_samples, std::size_t hops);

  // What the next push and the frame that it ends will need.
  void prefetch() const;
  void push(const InputHop& input);

  std::size_t channels() const { return channels_; }

  const Hop& hop(std::size_t age) const { return hops_[slot(age)]; }

  // A whole hop, padding included.
  std::span<const float> samples(std::size_t age, std::size_t channel) const {
    return {&samples_[(slot(age) * channels_ + channel) * hop_samples_], hop_samples_};
  }

  // The channel's mean over the whole history. Having no longer memory, it forgets a fault quickly.
  float offset(std::size_t channel) const;

 private:
  std::size_t slot(std::size_t age) const {
    return age > newest_ ? newest_ + hops_.size() - age : newest_ - age;
  }

  std::size_t channels_;
  std::size_t hop_samples_;
  std::vector<Hop> hops_;
  std::vector<float> samples_;
  std::vector<double> sums_;
  std::size_t newest_ = 0;
};

}  // namespace speechprivacy
