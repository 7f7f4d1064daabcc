// Interrupts a solver that runs past its deadline, or whose run has been cancelled.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace kc::verify {

class Watchdog {
public:
  /// The time that one obligation has.
  class Alarm {
  public:
    Alarm(Watchdog &watchdog, unsigned seconds)
        : watchdog_(watchdog), deadline_(Clock::now() + std::chrono::seconds(seconds)) {}

    bool hasRung() const { return watchdog_.isCancelled() || Clock::now() > deadline_; }
    /// Runs `work`. Once the alarm has rung, another thread calls `interrupt` until `work` returns.
    void guard(llvm::function_ref<void()> work, llvm::function_ref<void()> interrupt);

  private:
    friend class Watchdog;
    using Clock = std::chrono::steady_clock;

    Watchdog &watchdog_;
    Clock::time_point deadline_;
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
