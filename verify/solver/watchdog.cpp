#include "verify/solver/watchdog.h"

#include <pthread.h>

namespace kc::verify {

Watchdog::Alarm::Alarm(Watchdog &watchdog, unsigned seconds) : watchdog_(watchdog) {
  pthread_getcpuclockid(pthread_self(), &clock_);
  deadline_ = now() + std::chrono::seconds(seconds);
}

std::chrono::nanoseconds Watchdog::Alarm::now() const {
  timespec time{};
  clock_gettime(clock_, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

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
