#include "speechprivacy/stream/pcm_stream.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

constexpr std::size_t kChunkValues = 1024;

std::size_t take_next(std::size_t& index, std::size_t ring_size) {
  const std::size_t taken = index;
  index = index + 1 == ring_size ? 0 : index + 1;
  return taken;
}

std::span<float> if_wanted(std::span<std::byte> speech, std::span<float> scratch) {
  return speech.empty() ? std::span<float>() : scratch;
}

// Takes the bytes that it fills, and returns, off the front of `room`.
std::span<std::byte> append(Encoding encoding, std::span<const float> values,
                            std::span<std::byte>& room) {
  const std::span<std::byte> bytes = room.first(values.size() * bytes_per_value(encoding));
  room = room.subspan(bytes.size());
  with_wide_vectors([&] { encode(encoding, values, bytes); });
  return bytes;
}

}  // namespace

PcmStream::PcmStream(Processor& processor, Encoding encoding)
    : processor_(processor),
      encoding_(encoding),
      channels_(processor.format().channels),
      drained_(processor.latency_samples() * channels_),
      drained_speech_(processor.latency_samples()),
      originals_(encoding == Encoding::kS32 ? 2 * kChunkValues + drained_.size() : 0) {}

std::size_t PcmStream::process(std::span<const std::byte> input, std::span<std::byte> output,
                               std::span<std::byte> speech) {
  const std::size_t value_bytes = bytes_per_value(encoding_);
  if (input.size() % (value_bytes * channels_) != 0 ||
      room_in(output, speech) * value_bytes * channels_ < input.size()) {
    throw std::invalid_argument("process needs whole samples, and room for as many in the output");
  }
  alignas(64) std::array<float, kChunkValues> decoded;
  alignas(64) std::array<float, kChunkValues> processed;
  alignas(64) std::array<float, kChunkValues> separated;
  const std::size_t most_values = kChunkValues / channels_ * channels_;
  std::size_t written = 0;
  while (!input.empty()) {
    const auto chunk = std::span(decoded).first(std::min(most_values, input.size() / value_bytes));
    read(input, chunk);
    input = input.subspan(chunk.size() * value_bytes);
    const std::size_t count = processor_.process(chunk, processed, if_wanted(speech, separated));
    write(std::span(processed).first(count * channels_), output);
    write_speech(std::span(separated).first(count), speech);
    written += count;
  }
  return written;
}

std::size_t PcmStream::drain(std::span<std::byte> output, std::span<std::byte> speech) {
  const std::size_t room = std::min(drained_.size(), room_in(output, speech) * channels_);
  const std::size_t count =
      processor_.drain(std::span(drained_).first(room), if_wanted(speech, drained_speech_));
  write(std::span(drained_).first(count * channels_), output);
  write_speech(std::span(drained_speech_).first(count), speech);
  return count;
}

std::size_t PcmStream::room_in(std::span<std::byte> output, std::span<std::byte> speech) const {
  const std::size_t bytes = output.size() / channels_;
  return (speech.empty() ? bytes : std::min(bytes, speech.size())) / bytes_per_value(encoding_);
}

void PcmStream::read(std::span<const std::byte> bytes, std::span<float> values) {
  with_wide_vectors([&] { decode(encoding_, bytes, values); });
  for (std::size_t i = 0; i < values.size() && encoding_ == Encoding::kS32; ++i) {
    originals_[take_next(next_stored_, originals_.size())] = load<std::int32_t>(bytes, i);
  }
}

void PcmStream::write(std::span<const float> values, std::span<std::byte>& room) {
  const std::span<std::byte> bytes = append(encoding_, values, room);
  for (std::size_t i = 0; i < values.size() && encoding_ == Encoding::kS32; ++i) {
    const std::int32_t original = originals_[take_next(next_restored_, originals_.size())];
    if (values[i] == to_real<float>(original)) {
      store(original, bytes, i);
    }
  }
}

void PcmStream::write_speech(std::span<const float> values, std::span<std::byte>& room) const {
  if (!room.empty()) {
    append(encoding_, values, room);
  }
}

}  // namespace speechprivacy
