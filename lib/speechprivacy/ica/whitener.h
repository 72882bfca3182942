#pragma once

#include "speechprivacy/ica/block.h"

namespace speechprivacy::ica {

// Centres a block, and reduces it to its two principal components at unit variance.
class Whitener {
 public:
  explicit Whitener(Eigen::Index longest_block) : pair_(longest_block, 2) {}

  // False if the block has no second component: its channels are copies, dead or silent.
  bool whiten(const Block& block);

  Pair pair() const { return pair_.topRows(samples_); }
  // Valid even if `whiten` failed.
  const ChannelVector& mean() const { return mean_; }
  // pair = (block - mean) * to_pair, and block - mean = pair * to_channels', as far as two
  // components go.
  const ChannelPair& to_pair() const { return to_pair_; }
  const ChannelPair& to_channels() const { return to_channels_; }

 private:
  Eigen::MatrixX2f pair_;
  Eigen::Index samples_ = 0;
  ChannelVector mean_;
  ChannelPair to_pair_;
  ChannelPair to_channels_;
};

// signal = (block - mean) * weights.
void combine(const Block& block, const ChannelVector& mean, const ChannelVector& weights,
             Eigen::Ref<Eigen::VectorXf> signal);

}  // namespace speechprivacy::ica
