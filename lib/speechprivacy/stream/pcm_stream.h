#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "speechprivacy/stream/processor.h"

namespace speechprivacy {

// In the machine's byte order.
enum class Encoding { kF32, kS16, kS32 };

constexpr std::size_t bytes_per_value(Encoding encoding) {
  return encoding == Encoding::kS16 ? 2 : 4;
}

// Runs a Processor on encoded samples at any alignment. Integers saturate, and a value that the
// processor leaves alone comes out bit for bit, even in S32, which a float cannot hold.
class PcmStream {
 public:
  // `processor` must outlive the stream.
  PcmStream(Processor& processor, Encoding encoding);

  // As in Processor, but in bytes; the result is still in samples.
  std::size_t process(std::span<const std::byte> input, std::span<std::byte> output);
  std::size_t drain(std::span<std::byte> output);

 private:
  void decode(std::span<const std::byte> bytes, std::span<float> values);
  void encode(std::span<const float> values, std::span<std::byte> bytes);

  Processor& processor_;
  Encoding encoding_;
  std::size_t channels_;
  std::vector<float> decoded_;
  std::vector<float> processed_;
  // A ring of the S32 values still inside the processor.
  std::vector<std::int32_t> originals_;
  std::size_t next_stored_ = 0;
  std::size_t next_restored_ = 0;
};

}  // namespace speechprivacy
