#include "console.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdio>

namespace speechprivacy {

Console::Console(std::int64_t total_work)
    : total_work_(total_work), has_bar_(total_work > 0 && isatty(STDERR_FILENO) != 0) {}

Console::~Console() { erase(); }

void Console::say(std::string line) {
  std::ranges::replace_if(line, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, '?');
  const std::scoped_lock lock(mutex_);
  erase();
  std::fprintf(stderr, "speechprivacy: %s\n", line.c_str());
  draw();
}

void Console::advance(std::int64_t work) {
  if (has_bar_) {
    const std::scoped_lock lock(mutex_);
    work_done_ += work;
    draw();
  }
}

void Console::draw() {
  if (!has_bar_) {
    return;
  }
  const auto percent =
      static_cast<int>(std::clamp<std::int64_t>(100 * work_done_ / total_work_, 0, 100));
  if (percent != percent_shown_) {
    percent_shown_ = percent;
    std::fprintf(stderr, "\r[%-50s] %3d %%", std::string(percent / 2, '#').c_str(), percent);
  }
}

void Console::erase() {
  if (percent_shown_ >= 0) {
    std::fputs("\r\033[K", stderr);
    percent_shown_ = -1;
  }
}

}  // namespace speechprivacy
