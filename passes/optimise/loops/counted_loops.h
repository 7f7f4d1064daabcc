// Recognises a `while` loop that counts up by one to a fixed bound, as Pulse writes every loop, and
// restates it as a `for` loop for the other transformations.
//
// Sound because the counter changes only in the last statement of an iteration, the bound not at
// all, and the loop has no other exit. So the iterations see the values of the `for` loop's index,
// and the counter ends at the bound if there was an iteration.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

struct CountedLoop {
  /// A copy, whose lower bound reads the counter.
  core::For *loop;
  /// Runs after it, and leaves the counter as the `while` loop would.
  core::Stmt *finish;
  /// If this is not null and fails, the counter would wrap, and the `while` loop must run instead.
  core::Expr *test;
};

/// `before` is the statements of the loop's block that precede it.
std::optional<CountedLoop> asCountedLoop(const core::While &loop, core::Block before,
                                         Editor &editor);

} // namespace kc::optimisation
