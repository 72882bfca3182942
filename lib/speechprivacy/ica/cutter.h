#pragma once

#include <cstdint>
#include <memory>

#include "speechprivacy/ica/block.h"
#include "speechprivacy/ica/method.h"

namespace speechprivacy::ica {

// What a separator sees of the stream.
struct Window {
  // Samples that are done, then at least one that is not.
  Block samples;
  Eigen::Index done;
  // Of the first that is not done, in the stream.
  std::uint64_t position;
};

// Cuts the next block from a stream, and finds the talker in it.
class Cutter {
 public:
  virtual ~Cutter() = default;

  virtual Eigen::Index longest_block() const = 0;
  // How many samples it wants to see after such a block. It gets fewer where the stream ends.
  virtual Eigen::Index look_ahead() const = 0;

  // Writes the talker as each channel has it, and returns the block's length.
  virtual Eigen::Index cut(const Window& window, Eigen::Ref<Eigen::MatrixXf> talker) = 0;
};

// Blocks of one length, as in both theses.
std::unique_ptr<Cutter> make_even_cutter(const AudioFormat& format, IcaMethod method,
                                         Contrast contrast, Eigen::Index block_samples);

}  // namespace speechprivacy::ica
