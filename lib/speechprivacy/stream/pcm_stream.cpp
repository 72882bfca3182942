#include "speechprivacy/stream/pcm_stream.h"

#include <algorithm>
#include <stdexcept>

namespace speechprivacy {
namespace {

constexpr std::size_t kChunkSamples = 1024;

std::size_t take_next(std::size_t& index, std::size_t ring_size) {
  const std::size_t taken = index;
  index = index + 1 == ring_size ? 0 : index + 1;
  return taken;
}

}  // namespace

PcmStream::PcmStream(Processor& processor, Encoding encoding)
    : processor_(processor),
      encoding_(encoding),
      channels_(processor.format().channels),
      decoded_(kChunkSamples * channels_),
      processed_(std::max(kChunkSamples, processor.latency_samples()) * channels_),
      speech_(processed_.size() / channels_),
      originals_(encoding == Encoding::kS32 ? decoded_.size() + processed_.size() : 0) {}

std::size_t PcmStream::process(std::span<const std::byte> input, std::span<std::byte> output,
                               std::span<std::byte> speech) {
  const std::size_t value_bytes = bytes_per_value(encoding_);
  if (input.size() % (value_bytes * channels_) != 0 ||
      room_in(output, speech) * value_bytes * channels_ < input.size()) {
    throw std::invalid_argument("process needs whole samples, and room for as many in the output");
  }
  std::size_t written = 0;
  while (!input.empty()) {
    const auto chunk =
        std::span(decoded_).first(std::min(decoded_.size(), input.size() / value_bytes));
    read(input, chunk);
    input = input.subspan(chunk.size() * value_bytes);
    const std::size_t count = processor_.process(chunk, processed_, scratch_for(speech));
    write(written, count, output, speech);
    written += count;
  }
  return written;
}

std::size_t PcmStream::drain(std::span<std::byte> output, std::span<std::byte> speech) {
  const std::size_t room = std::min(processed_.size(), room_in(output, speech) * channels_);
  const std::size_t count =
      processor_.drain(std::span(processed_).first(room), scratch_for(speech));
  write(0, count, output, speech);
  return count;
}

std::size_t PcmStream::room_in(std::span<std::byte> output, std::span<std::byte> speech) const {
  const std::size_t bytes = output.size() / channels_;
  return (speech.empty() ? bytes : std::min(bytes, speech.size())) / bytes_per_value(encoding_);
}

std::span<float> PcmStream::scratch_for(std::span<std::byte> speech) {
  return speech.empty() ? std::span<float>() : speech_;
}

void PcmStream::read(std::span<const std::byte> bytes, std::span<float> values) {
  decode(encoding_, bytes, values);
  for (std::size_t i = 0; i < values.size() && encoding_ == Encoding::kS32; ++i) {
    originals_[take_next(next_stored_, originals_.size())] = load<std::int32_t>(bytes, i);
  }
}

void PcmStream::write(std::size_t first, std::size_t samples, std::span<std::byte> output,
                      std::span<std::byte> speech) {
  const std::size_t value_bytes = bytes_per_value(encoding_);
  const std::span<const float> values = std::span(processed_).first(samples * channels_);
  const std::span<std::byte> bytes = output.subspan(first * channels_ * value_bytes);
  encode(encoding_, values, bytes);
  for (std::size_t i = 0; i < values.size() && encoding_ == Encoding::kS32; ++i) {
    const std::int32_t original = originals_[take_next(next_restored_, originals_.size())];
    if (values[i] == to_real<float>(original)) {
      store(original, bytes, i);
    }
  }
  if (!speech.empty()) {
    encode<float>(encoding_, std::span(speech_).first(samples),
                  speech.subspan(first * value_bytes));
  }
}

}  // namespace speechprivacy
