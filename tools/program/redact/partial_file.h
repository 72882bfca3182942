#pragma once

#include <filesystem>

namespace speechprivacy::redact {

// A hidden file beside its final name, which it takes only once it is complete and on disk. If the
// program is killed, the next run reuses the file.
class PartialFile {
 public:
  // Throws std::runtime_error if the file cannot be made, or another process is writing it.
  explicit PartialFile(std::filesystem::path final_path);
  ~PartialFile();
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  const std::filesystem::path& path() const { return path_; }

  // Throws if the final name is taken, unless `replace`.
  void commit(bool replace);

 private:
  std::filesystem::path final_path_;
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool committed_ = false;
};

// Throws the error for a file that may not be replaced, if `path` exists.
void refuse_existing(const std::filesystem::path& path);

}  // namespace speechprivacy::redact
