// Moves the first iterations of a loop into a static function, with a `restrict` parameter for each
// stream. That is the only place where C compilers heed `restrict`, so it is how they learn about
// buffers in records, ranges of one buffer, and buffers that a test has just found apart.
//
// Sound because a worker reaches memory only through those parameters, and the caller has shown
// that each stream that is written is apart from all the others.
#pragma once

#include "passes/optimise/analysis/streams.h"

namespace kc::optimisation {

struct WorkerPlan {
  /// It has simple bounds, a VectorShape, and at most one carried local.
  const core::For &loop;
  /// A literal or a local: how many iterations to make, from the first.
  const core::Expr *iterations;
  /// Where the caller has found two streams at one address: the one that is only read, and the one
  /// whose pointer serves for both.
  std::optional<std::pair<size_t, size_t>> inPlace;
  uint8_t unroll;
};

/// Adds the worker to the program, and gives the statement that calls it.
core::Stmt *callNewWorker(const WorkerPlan &plan, Editor &editor);

} // namespace kc::optimisation
