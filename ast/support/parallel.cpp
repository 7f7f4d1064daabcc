#include "ast/support/parallel.h"

#include "ast/support/limits.h"

#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <algorithm>
#include <atomic>
#include <vector>

namespace kc {
namespace {

template <typename Job>
llvm::thread startThread(Job job) {
  // The type of the stack size differs between LLVM versions.
  const std::remove_const_t<decltype(llvm::thread::DefaultStackSize)> size = limits::stackBytes;
  return llvm::thread(size, job);
}

} // namespace

unsigned workerCount() {
  static const unsigned count = std::min(llvm::hardware_concurrency().compute_thread_count(), 8U);
  return count;
}

void forEachInParallel(size_t count, size_t serialBelow,
                       llvm::function_ref<void(size_t item, unsigned worker)> job) {
  const size_t workers = count < serialBelow ? 1 : std::clamp<size_t>(count, 1, workerCount());
  const size_t batch = count / (workers * 32) + 1;
  std::atomic<size_t> next = 0;
  const auto work = [&](unsigned worker) {
    for (size_t first = next.fetch_add(batch); first < count; first = next.fetch_add(batch))
      for (size_t item = first; item < std::min(first + batch, count); ++item)
        job(item, worker);
  };
  std::vector<llvm::thread> threads;
  for (unsigned worker = 1; worker < workers; ++worker)
    threads.push_back(startThread([&work, worker] { work(worker); }));
  work(0);
  for (llvm::thread &thread : threads)
    thread.join();
}

void runOnLargeStack(llvm::function_ref<void()> job) { startThread(job).join(); }

} // namespace kc
