#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "speechprivacy/privacy_filter.h"
#include "support/signals.h"

namespace speechprivacy::test {

// Feeds `input` in blocks of `next_block()` samples, then drains.
template <class NextBlock>
Signal run_in_blocks(Processor& processor, const Signal& input, NextBlock next_block) {
  const std::size_t channels = processor.format().channels;
  Signal output(input.size());
  std::size_t written = 0;
  for (std::span<const float> rest = input; !rest.empty();) {
    const auto block = rest.first(std::min<std::size_t>(rest.size(), next_block() * channels));
    written += channels * processor.process(block, std::span(output).subspan(written));
    rest = rest.subspan(block.size());
  }
  written += channels * processor.drain(std::span(output).subspan(written));
  output.resize(written);
  return output;
}

inline Signal run(Processor& processor, const Signal& input) {
  return run_in_blocks(processor, input, [] { return 320; });
}

inline Signal filtered(const Signal& input, const PrivacySettings& settings = {},
                       const AudioFormat& format = {kRate, 1}) {
  PrivacyFilter filter(format, settings, 1);
  return run(filter, input);
}

}  // namespace speechprivacy::test
