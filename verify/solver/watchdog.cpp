#include "verify/solver/watchdog.h"

namespace kc::verify {

void Watchdog::Alarm::guard(llvm::function_ref<void()> work, llvm::function_ref<void()> interrupt) {
  std::unique_lock lock(watchdog_.mutex_);
  interrupt_ = interrupt;
  watchdog_.guarded_.push_back(this);
  lock.unlock();
  work();
  lock.lock();
  std::erase(watchdog_.guarded_, this);
}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    finished_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Watchdog::watch() {
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, std::chrono::milliseconds(20), [this] { return finished_; }))
    for (const Alarm *alarm : guarded_)
      if (alarm->hasRung())
        alarm->interrupt_();
}

} // namespace kc::verify
