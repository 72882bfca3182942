#include "speechprivacy/scrub/random.h"

#include <sodium.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "speechprivacy/stream/wide_vectors.h"

namespace speechprivacy {
namespace {

// Equally likely values of one part of a unit complex Gaussian. This fit to the inverse of erf has
// its variance and kurtosis and, unlike a table, vectorises.
float gaussian_from(std::uint8_t byte) {
  const float uniform = (static_cast<float>(byte) - 127.5F) / 128;
  return uniform * (0.800055F + 0.151801F / (1.123239F - uniform * uniform));
}

void add_gaussian(std::span<const std::uint8_t> bytes, const float* magnitudes, float* parts) {
  for (std::size_t bin = 0; bin < bytes.size() / 2; ++bin) {
    const float magnitude = magnitudes[bin];
    parts[2 * bin] += magnitude * gaussian_from(bytes[2 * bin]);
    parts[2 * bin + 1] += magnitude * gaussian_from(bytes[2 * bin + 1]);
  }
}

}  // namespace

Random::Random(std::uint64_t seed) {
  static_assert(sizeof key_ == crypto_stream_chacha20_KEYBYTES);
  static_assert(sizeof nonce_ == crypto_stream_chacha20_NONCEBYTES);
  if (sodium_init() < 0) {
    throw std::runtime_error("libsodium could not be initialised");
  }
  if (seed == 0) {
    crypto_stream_chacha20_keygen(key_.data());
  } else {
    std::memcpy(key_.data(), &seed, sizeof seed);
  }
}

Random::~Random() {
  sodium_memzero(key_.data(), key_.size());
  sodium_memzero(pool_.data(), pool_.size());
}

std::span<const std::uint8_t> Random::take(std::size_t bytes) {
  if (used_ == pool_.size()) {
    ++nonce_;
    crypto_stream_chacha20(pool_.data(), pool_.size(),
                           reinterpret_cast<const unsigned char*>(&nonce_), key_.data());
    used_ = 0;
  }
  const auto taken = std::span(pool_).subspan(used_, std::min(bytes, pool_.size() - used_));
  used_ += taken.size();
  return taken;
}

float Random::uniform(float low, float high) {
  const auto bytes = take(2);
  return std::lerp(low, high, static_cast<float>(bytes[0] << 8 | bytes[1]) / 65536);
}

void Random::add_noise(std::span<const float> magnitudes, std::span<Bin> bins) {
  for (std::size_t done = 0; done < magnitudes.size();) {
    const auto bytes = take(2 * (magnitudes.size() - done));
    with_wide_vectors([&] {
      add_gaussian(bytes, &magnitudes[done], parts_to_change(bins.subspan(done)).data());
    });
    done += bytes.size() / 2;
  }
}

}  // namespace speechprivacy
