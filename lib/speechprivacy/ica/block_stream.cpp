#include "speechprivacy/ica/block_stream.h"

#include <algorithm>
#include <utility>

namespace speechprivacy::ica {

BlockStream::BlockStream(int channels, std::size_t hop_samples, std::unique_ptr<Cutter> cutter)
    : hop_samples_(static_cast<Eigen::Index>(hop_samples)),
      cutter_(std::move(cutter)),
      delay_hops_((cutter_->longest_block() + cutter_->look_ahead() - 1) / hop_samples + 1),
      input_(channels, hop_samples, delay_hops_ + 1),
      window_(2 * cutter_->longest_block() + 2 * cutter_->look_ahead() + hop_samples_, channels),
      talker_((delay_hops_ + 1) * hop_samples, channels),
      block_talker_(cutter_->longest_block(), channels),
      delayed_input_(hop_samples * channels),
      delayed_talker_(delayed_input_.size()) {}

BlockStream::Delayed BlockStream::process(const InputHop& hop) {
  input_.push(hop);
  const Eigen::Index channels = window_.cols();
  const auto arrived = static_cast<Eigen::Index>(hop.real_samples);
  for (Eigen::Index channel = 0; channel < channels; ++channel) {
    std::copy_n(input_.samples(0, channel).data(), arrived, &window_(filled_, channel));
  }
  filled_ += arrived;
  const Eigen::Index enough =
      arrived < hop_samples_ ? 1 : cutter_->longest_block() + cutter_->look_ahead();
  while (filled_ - done_ >= enough) {
    cut_block();
  }

  const InputHistory::Hop& leaving = input_.hop(delay_hops_);
  std::ranges::fill(delayed_talker_, 0.0F);
  for (Eigen::Index channel = 0; channel < channels; ++channel) {
    const std::span<const float> samples = input_.samples(delay_hops_, channel);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      delayed_input_[i * channels + channel] = samples[i];
    }
    auto row = static_cast<Eigen::Index>(released_ % talker_.rows());
    for (std::size_t i = 0; i < leaving.real_samples; ++i) {
      delayed_talker_[i * channels + channel] = talker_(row, channel);
      row = row + 1 == talker_.rows() ? 0 : row + 1;
    }
  }
  released_ += leaving.real_samples;
  return {.input = {delayed_input_, leaving.real_samples, leaving.activity, leaving.faulty},
          .talker = {delayed_talker_, leaving.real_samples}};
}

void BlockStream::cut_block() {
  const Eigen::Index length =
      cutter_->cut({window_.topRows(filled_), done_, position_}, block_talker_);
  const auto row = static_cast<Eigen::Index>(position_ % talker_.rows());
  const Eigen::Index before_wrap = std::min(length, talker_.rows() - row);
  talker_.middleRows(row, before_wrap) = block_talker_.topRows(before_wrap);
  talker_.topRows(length - before_wrap) =
      block_talker_.middleRows(before_wrap, length - before_wrap);
  position_ += length;
  done_ += length;

  const Eigen::Index forgotten = done_ - cutter_->longest_block() - cutter_->look_ahead();
  if (forgotten > 0) {
    for (auto channel : window_.colwise()) {
      std::copy(channel.data() + forgotten, channel.data() + filled_, channel.data());
    }
    filled_ -= forgotten;
    done_ -= forgotten;
  }
}

}  // namespace speechprivacy::ica
