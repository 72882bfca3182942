#include "redact/digest.h"

extern "C" {
#include <libavutil/hash.h>
}

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <vector>

#include "media/libav.h"

namespace speechprivacy::redact {
namespace {

constexpr std::uintmax_t kBlockBytes = 1 << 16;

class Sha256 {
 public:
  explicit Sha256(const std::filesystem::path& path) : file_(path, std::ios::binary) {
    AVHashContext* context = nullptr;
    media::check(av_hash_alloc(&context, "sha256"), "cannot hash");
    hash_.reset(context);
    av_hash_init(context);
  }

  void add(std::uintmax_t first, std::uintmax_t end) {
    file_.seekg(static_cast<std::streamoff>(first));
    for (std::vector<char> block; first < end; first += block.size()) {
      block.resize(std::min(kBlockBytes, end - first));
      if (!file_.read(block.data(), std::ssize(block))) {
        throw std::runtime_error("cannot read the file to hash it");
      }
      av_hash_update(hash_.get(), reinterpret_cast<std::uint8_t*>(block.data()), block.size());
    }
  }

  std::string finish() {
    std::array<char, 2 * AV_HASH_MAX_SIZE + 1> hex{};
    av_hash_final_hex(hash_.get(), reinterpret_cast<std::uint8_t*>(hex.data()), hex.size());
    return hex.data();
  }

 private:
  std::ifstream file_;
  std::unique_ptr<AVHashContext, media::FreeThrough<av_hash_freep>> hash_;
};

}  // namespace

std::string sha256_of(const std::filesystem::path& path) {
  Sha256 hash(path);
  hash.add(0, std::filesystem::file_size(path));
  return hash.finish();
}

std::string fingerprint_of(const std::filesystem::path& path) {
  const std::uintmax_t size = std::filesystem::file_size(path);
  const std::uintmax_t edge = std::min(size, 4 * kBlockBytes);
  Sha256 hash(path);
  hash.add(0, edge);
  hash.add(size - edge, size);
  return std::to_string(size) + "-" + hash.finish().substr(0, 16);
}

}  // namespace speechprivacy::redact
