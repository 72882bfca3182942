#include "speechprivacy/scrub/random.h"

#include <sodium.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <stdexcept>

namespace speechprivacy {
namespace {

// Solves erf(x) = y by Newton's method. Such an x has variance one half when y is uniform.
double inverse_erf(double y) {
  double x = 0;
  double error = y;
  while (std::abs(error) > 1e-6) {
    x += error * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi);
    error = y - std::erf(x);
  }
  return x;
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
  const auto count = static_cast<double>(quantiles_.size());
  for (std::size_t i = 0; i < quantiles_.size(); ++i) {
    quantiles_[i] = static_cast<float>(inverse_erf((2 * static_cast<double>(i) + 1) / count - 1));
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
    for (std::size_t i = 0; i < bytes.size(); i += 2, ++done) {
      bins[done] += magnitudes[done] * Bin(quantiles_[bytes[i]], quantiles_[bytes[i + 1]]);
    }
  }
}

}  // namespace speechprivacy
