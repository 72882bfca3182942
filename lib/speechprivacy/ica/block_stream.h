#pragma once

#include <memory>
#include <vector>

#include "speechprivacy/ica/cutter.h"
#include "speechprivacy/stream/hop.h"
#include "speechprivacy/stream/input_history.h"

namespace speechprivacy::ica {

// Holds hops back until a cutter has separated the blocks that cover them.
class BlockStream {
 public:
  BlockStream(int channels, std::size_t hop_samples, std::unique_ptr<Cutter> cutter);

  std::size_t delay_hops() const { return delay_hops_; }

  // An earlier hop, and the talker's part of each of its samples. Valid until the next call.
  struct Delayed {
    InputHop input;
    InputHop talker;
  };
  Delayed process(const InputHop& hop);

 private:
  void cut_block();

  Eigen::Index hop_samples_;
  std::unique_ptr<Cutter> cutter_;
  std::size_t delay_hops_;
  InputHistory input_;

  // Only the stream's own samples, without padding. Up to a block of them is done.
  Eigen::MatrixXf window_;
  Eigen::Index filled_ = 0;
  Eigen::Index done_ = 0;
  std::uint64_t position_ = 0;

  // A ring, for the samples that are done but still held back.
  Eigen::MatrixXf talker_;
  std::uint64_t released_ = 0;
  Eigen::MatrixXf block_talker_;

  std::vector<float> delayed_input_;
  std::vector<float> delayed_talker_;
};

}  // namespace speechprivacy::ica
