#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "speechprivacy/stream/hop.h"
#include "speechprivacy/stream/processor.h"

namespace speechprivacy {

// A Processor for subclasses that work on hops of one fixed size.
class HopProcessor : public Processor {
 public:
  AudioFormat format() const final { return format_; }
  std::size_t latency_samples() const final { return latency_hops_ * hop_samples_; }
  void mark(std::optional<Activity> activity) final { activity_ = activity.value_or(unmarked_); }
  std::size_t process(std::span<const float> input, std::span<float> output,
                      std::span<float> speech = {}) final;
  std::size_t drain(std::span<float> output, std::span<float> speech = {}) final;

 protected:
  // `unmarked` is what input without a mark counts as.
  HopProcessor(const AudioFormat& format, std::size_t hop_samples, std::size_t latency_hops,
               Activity unmarked = Activity::kNoSpeech);

  // Takes hop n and writes hop n + 1 - `latency_hops`. Without latency, that is the hop to come.
  virtual void process_hop(const Hop& hop) = 0;

 private:
  void finish_hop(bool wants_speech);
  void copy_out(std::size_t first, std::size_t count, std::size_t to, std::span<float> output,
                std::span<float> speech) const;
  bool has_room(std::size_t samples, std::span<float> output, std::span<float> speech) const;

  AudioFormat format_;
  std::size_t hop_samples_;
  std::size_t latency_hops_;
  Activity unmarked_;
  Activity activity_;
  Activity hop_activity_ = Activity::kNoSpeech;
  std::vector<float> input_hop_;
  std::vector<float> output_hop_;
  std::vector<float> speech_hop_;
  std::size_t filled_samples_ = 0;
  std::size_t held_samples_ = 0;
};

}  // namespace speechprivacy
