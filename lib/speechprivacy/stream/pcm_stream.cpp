#include "speechprivacy/stream/pcm_stream.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace speechprivacy {
namespace {

constexpr std::size_t kChunkSamples = 1024;

template <class Int>
constexpr float kFullScale = -static_cast<float>(std::numeric_limits<Int>::min());

template <class Int>
Int load(std::span<const std::byte> bytes, std::size_t index) {
  Int value = 0;
  std::memcpy(&value, bytes.data() + index * sizeof(Int), sizeof(Int));
  return value;
}

template <class Int>
void store(Int value, std::span<std::byte> bytes, std::size_t index) {
  std::memcpy(bytes.data() + index * sizeof(Int), &value, sizeof(Int));
}

template <class Int>
float to_float(Int value) {
  return static_cast<float>(value) / kFullScale<Int>;
}

template <class Int>
Int to_integer(float value) {
  // The largest float that the integer type can hold.
  constexpr float kHighest = kFullScale<Int> - (sizeof(Int) == 2 ? 1.0F : 128.0F);
  const float scaled = std::min(std::max(value * kFullScale<Int>, -kFullScale<Int>), kHighest);
  return static_cast<Int>(scaled + std::copysign(0.5F, scaled));
}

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
      originals_(encoding == Encoding::kS32 ? decoded_.size() + processed_.size() : 0) {}

std::size_t PcmStream::process(std::span<const std::byte> input, std::span<std::byte> output) {
  const std::size_t value_bytes = bytes_per_value(encoding_);
  const std::size_t sample_bytes = value_bytes * channels_;
  if (input.size() % sample_bytes != 0 || output.size() < input.size()) {
    throw std::invalid_argument("process needs whole samples, and room for as many in the output");
  }
  std::size_t written = 0;
  while (!input.empty()) {
    const auto chunk =
        std::span(decoded_).first(std::min(decoded_.size(), input.size() / value_bytes));
    decode(input, chunk);
    input = input.subspan(chunk.size() * value_bytes);
    const std::size_t count = processor_.process(chunk, processed_);
    encode(std::span(processed_).first(count * channels_), output.subspan(written * sample_bytes));
    written += count;
  }
  return written;
}

std::size_t PcmStream::drain(std::span<std::byte> output) {
  const std::size_t room = std::min(processed_.size(), output.size() / bytes_per_value(encoding_));
  const std::size_t count = processor_.drain(std::span(processed_).first(room));
  encode(std::span(processed_).first(count * channels_), output);
  return count;
}

void PcmStream::decode(std::span<const std::byte> bytes, std::span<float> values) {
  switch (encoding_) {
    case Encoding::kF32:
      std::ranges::copy(bytes.first(values.size_bytes()), std::as_writable_bytes(values).begin());
      break;
    case Encoding::kS16:
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = to_float(load<std::int16_t>(bytes, i));
      }
      break;
    case Encoding::kS32:
      for (std::size_t i = 0; i < values.size(); ++i) {
        const auto original = load<std::int32_t>(bytes, i);
        originals_[take_next(next_stored_, originals_.size())] = original;
        values[i] = to_float(original);
      }
      break;
  }
}

void PcmStream::encode(std::span<const float> values, std::span<std::byte> bytes) {
  switch (encoding_) {
    case Encoding::kF32:
      std::copy_n(std::as_bytes(values).data(), values.size_bytes(), bytes.data());
      break;
    case Encoding::kS16:
      for (std::size_t i = 0; i < values.size(); ++i) {
        store(to_integer<std::int16_t>(values[i]), bytes, i);
      }
      break;
    case Encoding::kS32:
      for (std::size_t i = 0; i < values.size(); ++i) {
        const std::int32_t original = originals_[take_next(next_restored_, originals_.size())];
        const bool untouched = values[i] == to_float(original);
        store(untouched ? original : to_integer<std::int32_t>(values[i]), bytes, i);
      }
      break;
  }
}

}  // namespace speechprivacy
