// Strip-mining: splits a loop into a nest over whole strips of a fixed length, and the rest. Where
// an index repeats, as in `key[i % 16]`, a strip is one period. Within it the repeating index is a
// plain counter, so the inner loop can be vectorised or unrolled.
//
// Sound because the iterations are the same and in the same order, and each period starts at a
// multiple of its length.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"

namespace kc::optimisation {

/// The literal that some index of the loop takes its counter modulo, if the loop starts at 0 and
/// may make several periods.
std::optional<uint64_t> periodOf(const core::For &loop);

/// Whether the loop moves through memory whose size the C compiler may know. It would warn of a
/// whole period that does not fit, although that never runs.
bool walksSizedMemory(const LoopSummary &summary, Editor &editor);

struct Strips {
  /// Its body is `inner`.
  core::For *outer;
  core::For *inner;
  /// The first iteration that they do not make.
  core::Expr *end;
};

/// Made of copies. The loop must have a summary and simple bounds, and start at 0 or else be
/// entered. `name` is for the outer counter.
Strips stripMine(const core::For &loop, uint64_t period, llvm::StringRef name, Editor &editor);

} // namespace kc::optimisation
