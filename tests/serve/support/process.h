#pragma once

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <thread>

#include "support/scratch.h"

namespace speechprivacy::test {

inline double steady_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline void sleep_s(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

// The limit is there to end a failing test, and is far above what any takes on a busy machine.
template <class Condition>
bool eventually(Condition condition, double limit_s = 90) {
  for (const double end_s = steady_s() + limit_s; steady_s() < end_s; sleep_s(0.05)) {
    if (condition()) {
      return true;
    }
  }
  return false;
}

inline std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// One command in the background, which does not outlive the object or the test.
class Process {
 public:
  explicit Process(const std::string& command) {
    const std::string script =
        "PATH=$TOOLS_DIR:$PATH; exec " + command + " </dev/null >" + folder_ / "output" + " 2>&1";
    pid_ = fork();
    if (pid_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      execlp("bash", "bash", "-c", script.c_str(), nullptr);
      _exit(127);
    }
  }
  ~Process() {
    signal(SIGKILL);
    wait();
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  std::string output() const { return read_file(folder_ / "output"); }
  std::string proc(const std::string& name) const {
    return read_file("/proc/" + std::to_string(pid_) + "/" + name);
  }

  void signal(int number) {
    if (is_running()) {
      kill(pid_, number);
    }
  }

  bool is_running() {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return !status_;
  }

  // Its exit status, or -1 if it does not end.
  int wait() {
    eventually([this] { return !is_running(); });
    return status_.value_or(-1);
  }

 private:
  Scratch folder_;
  pid_t pid_;
  std::optional<int> status_;
};

}  // namespace speechprivacy::test
