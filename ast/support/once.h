// Work that the first thread to ask does for all.
#pragma once

#include <llvm/ADT/ScopeExit.h>

#include <atomic>
#include <cstdint>
#include <thread>

namespace kc {

/// Unlike std::call_once, it makes no system call, which matters with one for each declaration.
class Once {
public:
  /// If `work` throws, the next thread to ask does it again.
  template <typename Work>
  void run(Work &&work) {
    while (state_.load(std::memory_order_acquire) != Done) {
      State expected = Waiting;
      if (!state_.compare_exchange_strong(expected, Running, std::memory_order_acquire)) {
        std::this_thread::yield();
        continue;
      }
      State outcome = Waiting;
      const auto publish =
          llvm::make_scope_exit([&] { state_.store(outcome, std::memory_order_release); });
      work();
      outcome = Done;
    }
  }

private:
  enum State : uint8_t { Waiting, Running, Done };
  std::atomic<State> state_ = Waiting;
};

} // namespace kc
