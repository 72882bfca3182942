#include "redact/partial_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <functional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace speechprivacy::redact {
namespace {

// A hash, since the final name may already be as long as names can be.
std::filesystem::path partial_path(const std::filesystem::path& final_path) {
  const std::size_t hash = std::hash<std::string>()(final_path.filename().string());
  return final_path.parent_path() / (".speechprivacy-" + std::to_string(hash) + ".partial");
}

}  // namespace

PartialFile::PartialFile(std::filesystem::path final_path)
    : final_path_(std::move(final_path)),
      path_(partial_path(final_path_)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot create " + final_path_.string());
  }
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw std::runtime_error("another process is writing " + final_path_.string());
  }
}

PartialFile::~PartialFile() {
  if (!committed_) {
    unlink(path_.c_str());
  }
  close(descriptor_);
}

void PartialFile::commit(bool replace) {
  if (fsync(descriptor_) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + final_path_.string());
  }
  if (!replace) {
    refuse_existing(final_path_);
  }
  std::filesystem::rename(path_, final_path_);
  committed_ = true;
}

void refuse_existing(const std::filesystem::path& path) {
  if (std::filesystem::exists(std::filesystem::symlink_status(path))) {
    throw std::runtime_error(path.string() + " exists; --force replaces it");
  }
}

}  // namespace speechprivacy::redact
