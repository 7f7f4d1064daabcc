// Work that the first thread to ask does for all.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

namespace kc {

/// Unlike std::call_once, it makes no system call, which matters with one for each declaration.
class Once {
public:
  template <typename Work>
  void run(Work &&work) {
    if (state_.load(std::memory_order_acquire) == Done)
      return;
    State expected = Waiting;
    if (state_.compare_exchange_strong(expected, Running, std::memory_order_acquire)) {
      work();
      state_.store(Done, std::memory_order_release);
    }
    while (state_.load(std::memory_order_acquire) != Done)
      std::this_thread::yield();
  }

private:
  enum State : uint8_t { Waiting, Running, Done };
  std::atomic<State> state_ = Waiting;
};

} // namespace kc
