// Interrupts a solver that runs past its deadline, or whose run has been cancelled.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <thread>
#include <vector>

namespace kc::verify {

class Watchdog {
public:
  /// The time that one obligation has. It is the processor time of the thread that makes it, so
  /// that a busy machine changes no verdict.
  class Alarm {
  public:
    Alarm(Watchdog &watchdog, unsigned seconds);

    bool hasRung() const { return watchdog_.isCancelled() || now() > deadline_; }
    /// Runs `work`. Once the alarm has rung, another thread calls `interrupt` until `work` returns.
    void guard(llvm::function_ref<void()> work, llvm::function_ref<void()> interrupt);

  private:
    friend class Watchdog;
    std::chrono::nanoseconds now() const;

    Watchdog &watchdog_;
    clockid_t clock_ = CLOCK_MONOTONIC;
    std::chrono::nanoseconds deadline_;
    llvm::function_ref<void()> interrupt_;
  };

  explicit Watchdog(const std::atomic<bool> *cancelled)
      : cancelled_(cancelled), thread_([this] { watch(); }) {}
  ~Watchdog();

  bool isCancelled() const { return cancelled_ && *cancelled_; }

private:
  void watch();

  const std::atomic<bool> *cancelled_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool finished_ = false;
  std::vector<Alarm *> guarded_;
  std::thread thread_;
};

} // namespace kc::verify
