// Threads with stacks deep enough for any tree that the readers accept.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>

namespace kc {

/// An upper bound on the `worker` numbers that forEachInParallel gives out.
unsigned workerCount();

/// Runs `job` on each item below `count`. No two calls with one `worker` overlap. Fewer than
/// `serialBelow` items are not worth a thread, and run on the caller's.
void forEachInParallel(size_t count, size_t serialBelow,
                       llvm::function_ref<void(size_t item, unsigned worker)> job);

/// Runs `job` on a stack of limits::stackBytes, and waits for it.
void runOnLargeStack(llvm::function_ref<void()> job);

} // namespace kc
