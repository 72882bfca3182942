#pragma once

#include <cstdint>
#include <mutex>
#include <string>

namespace speechprivacy {

// Messages on standard error from any thread, over a progress bar if that is a terminal.
class Console {
 public:
  explicit Console(std::int64_t total_work = 0);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  // Control characters are shown as '?', so a file name cannot steer the terminal.
  void say(std::string line);

  void advance(std::int64_t work);

 private:
  void draw();
  void erase();

  std::mutex mutex_;
  std::int64_t total_work_;
  std::int64_t work_done_ = 0;
  bool has_bar_;
  // -1 while no bar is showing.
  int percent_shown_ = -1;
};

}  // namespace speechprivacy
