#pragma once

#include <sodium.h>

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace speechprivacy::serve {

// One of several servers that share a configuration. A camera belongs to the shard that draws the
// highest lot for its name, so other cameras never move it, and a new shard only takes cameras.
class Shard {
 public:
  static constexpr int kMostShards = 1000;

  // Reads "K/N", or throws std::invalid_argument.
  explicit Shard(const std::string& text) {
    char extra = 0;
    if (std::sscanf(text.c_str(), "%4d/%4d%c", &index_, &count_, &extra) != 2 || index_ < 0 ||
        index_ >= count_ || count_ > kMostShards) {
      throw std::invalid_argument("'" + text + "' is not a shard: write K/N, with K from 0 to " +
                                  "N - 1 and N up to " + std::to_string(kMostShards));
    }
  }

  bool holds(const std::string& camera) const {
    const Lot own = lot(camera, index_);
    for (int other = 0; other < count_; ++other) {
      if (lot(camera, other) > own) {
        return false;
      }
    }
    return true;
  }

 private:
  using Lot = std::array<unsigned char, crypto_hash_sha256_BYTES>;

  static Lot lot(const std::string& camera, int index) {
    const std::string text = std::to_string(index) + "/" + camera;
    Lot hash;
    crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(text.data()),
                       text.size());
    return hash;
  }

  int index_ = 0;
  int count_ = 1;
};

}  // namespace speechprivacy::serve
