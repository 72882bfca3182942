#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>

namespace speechprivacy {

// In the machine's byte order.
enum class Encoding { kF32, kS16, kS32 };

constexpr std::size_t bytes_per_value(Encoding encoding) {
  return encoding == Encoding::kS16 ? 2 : 4;
}

// Encoded values may have any alignment.
template <class Stored>
Stored load(std::span<const std::byte> bytes, std::size_t index) {
  Stored value = 0;
  std::memcpy(&value, bytes.data() + index * sizeof(Stored), sizeof(Stored));
  return value;
}

template <class Stored>
void store(Stored value, std::span<std::byte> bytes, std::size_t index) {
  std::memcpy(bytes.data() + index * sizeof(Stored), &value, sizeof(Stored));
}

template <class Real, class Stored>
constexpr Real full_scale() {
  return std::is_integral_v<Stored> ? -static_cast<Real>(std::numeric_limits<Stored>::min()) : 1;
}

template <class Real, class Stored>
Real to_real(Stored value) {
  return static_cast<Real>(value) / full_scale<Real, Stored>();
}

// Saturates, at infinity for floats.
template <class Stored, class Real>
Stored to_stored(Real value) {
  if constexpr (std::is_same_v<Stored, std::int16_t> && std::is_same_v<Real, float>) {
    // Adding 1.5 * 2^23 leaves the nearest integer in the low bits, in half the instructions.
    const float scaled = std::min(std::max(value * 32768, -32768.0F), 32767.0F);
    return static_cast<Stored>(std::bit_cast<std::int32_t>(scaled + 0x1.8p23F));
  } else if constexpr (std::is_integral_v<Stored>) {
    constexpr Real kScale = full_scale<Real, Stored>();
    // The largest value that both types can hold.
    constexpr Real kHighest = kScale - (sizeof(Stored) == sizeof(Real) ? 128 : 1);
    const Real scaled = std::min(std::max(value * kScale, -kScale), kHighest);
    return static_cast<Stored>(scaled + std::copysign(Real{0.5}, scaled));
  } else {
    return static_cast<Stored>(value);
  }
}

// Calls `work` with a value of the type that stores `encoding`.
template <class Work>
void with_stored_type(Encoding encoding, Work work) {
  if (encoding == Encoding::kF32) {
    work(0.0F);
  } else if (encoding == Encoding::kS16) {
    work(std::int16_t{0});
  } else {
    work(std::int32_t{0});
  }
}

// The spans are parameters and not captures, or each store could change them and stop the loops
// from vectorising.
template <class Stored, class Real>
void decode_as(std::span<const std::byte> bytes, std::span<Real> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = to_real<Real>(load<Stored>(bytes, i));
  }
}

template <class Stored, class Real>
void encode_as(std::span<const Real> values, std::span<std::byte> bytes) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    store(to_stored<Stored>(values[i]), bytes, i);
  }
}

template <class Real>
void decode(Encoding encoding, std::span<const std::byte> bytes, std::span<Real> values) {
  with_stored_type(encoding, [&]<class Stored>(Stored) { decode_as<Stored>(bytes, values); });
}

template <class Real>
void encode(Encoding encoding, std::span<const Real> values, std::span<std::byte> bytes) {
  with_stored_type(encoding, [&]<class Stored>(Stored) { encode_as<Stored>(values, bytes); });
}

}  // namespace speechprivacy
