#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "serve/rtsp/client.h"

namespace speechprivacy::serve {

// A thread that keeps a connection up, so that no camera ever waits on another.
class Retrier {
 public:
  // Runs until it throws, or until `stop` is cancelled.
  using Attempt = std::function<void(GCancellable* stop)>;
  using OnFailure = std::function<void(const std::string& cause)>;

  Retrier(Attempt attempt, OnFailure on_failure)
      : attempt_(std::move(attempt)),
        on_failure_(std::move(on_failure)),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  // Lets many stop side by side. The destructor waits.
  void request_stop() { thread_.request_stop(); }

 private:
  static constexpr double kShortestWaitS = 0.25;
  static constexpr double kLongestWaitS = 2;
  // Cameras lock out a client that keeps trying a wrong password.
  static constexpr int kShortestLoginWaitMin = 5;
  static constexpr int kLongestLoginWaitMin = 60;
  static constexpr double kSteadyS = 30;

  void run(const std::stop_token& stop) {
    const Owned<GCancellable> cancellable(g_cancellable_new());
    const std::stop_callback cancel(stop, [&] { g_cancellable_cancel(cancellable.get()); });
    while (!stop.stop_requested()) {
      const double started_s = now_s();
      try {
        attempt_(cancellable.get());
      } catch (const std::exception& error) {
        if (!stop.stop_requested()) {
          sleep_s(back_off(error, now_s() - started_s), stop);
        }
      }
    }
  }

  double back_off(const std::exception& error, double lasted_s) {
    if (lasted_s > kSteadyS) {
      wait_s_ = 0;
      login_wait_min_ = 0;
    }
    const auto* refusal = dynamic_cast<const Refusal*>(&error);
    if (refusal != nullptr && refusal->is_of_login()) {
      login_wait_min_ =
          std::clamp(2 * login_wait_min_, kShortestLoginWaitMin, kLongestLoginWaitMin);
      on_failure_(error.what() + ("; next try in " + std::to_string(login_wait_min_) + " min"));
      return 60.0 * login_wait_min_;
    }
    on_failure_(error.what());
    wait_s_ = std::clamp(2 * wait_s_, kShortestWaitS, kLongestWaitS);
    return std::max(kShortestWaitS, wait_s_ - lasted_s);
  }

  static void sleep_s(double seconds, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double>(seconds),
                                           [] { return false; });
  }

  Attempt attempt_;
  OnFailure on_failure_;
  double wait_s_ = 0;
  int login_wait_min_ = 0;
  std::jthread thread_;
};

}  // namespace speechprivacy::serve
