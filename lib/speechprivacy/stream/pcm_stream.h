#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "speechprivacy/stream/encoding.h"
#include "speechprivacy/stream/processor.h"

namespace speechprivacy {

// Runs a Processor on encoded samples at any alignment. Integers saturate, and a value that the
// processor leaves alone comes out bit for bit, even in S32, which a float cannot hold.
class PcmStream {
 public:
  // `processor` must outlive the stream.
  PcmStream(Processor& processor, Encoding encoding);

  // As in Processor, but in bytes; the result is still in samples.
  std::size_t process(std::span<const std::byte> input, std::span<std::byte> output,
                      std::span<std::byte> speech = {});
  std::size_t drain(std::span<std::byte> output, std::span<std::byte> speech = {});

 private:
  std::size_t room_in(std::span<std::byte> output, std::span<std::byte> speech) const;
  void read(std::span<const std::byte> bytes, std::span<float> values);
  // Each moves the start of `room` past what it wrote.
  void write(std::span<const float> values, std::span<std::byte>& room);
  void write_speech(std::span<const float> values, std::span<std::byte>& room) const;

  Processor& processor_;
  Encoding encoding_;
  std::size_t channels_;
  std::vector<float> drained_;
  std::vector<float> drained_speech_;
  // A ring of the S32 values still inside the processor.
  std::vector<std::int32_t> originals_;
  std::size_t next_stored_ = 0;
  std::size_t next_restored_ = 0;
};

}  // namespace speechprivacy
