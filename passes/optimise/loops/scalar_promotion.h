// Scalar promotion: keeps in a local each word at an address that a loop does not change, such as
// an invariant load, an accumulator, an element of a small state array or a record's field. Each
// such location is loaded at most once before the loop, and stored at most once after it.
//
// Sound because
// - nothing else that the loop touches overlaps a location, unless both are only read. That is
//   proved or tested of the rewritten loop, which suffices: the two loops do the same up to the
//   first access that overlaps a location, and there is none;
// - no access is added: a location is loaded only if the first iteration would read the value that
//   it has before the loop, stored only if every iteration writes it, and the code runs only if
//   there is an iteration;
// - every iteration runs to its end, so nothing can see that a store is late.
// Only scalars and pointers are kept, so no array copy of a secret is made.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"

namespace kc::optimisation {

struct PromotedLoop {
  Statements loads;
  /// If this fails, the original loop must run in place of all that follows. May be null.
  core::Expr *test = nullptr;
  bool testsOverlap = false;
  /// Of the locations that may be unset unless the test holds.
  Statements loadsAfterTest;
  core::For *loop;
  Statements stores;
  /// A C compiler would have loaded some location in every iteration, or stored several.
  bool savesWork = false;

  /// What replaces `original`, given the code that runs `loop`.
  Statements around(const Statements &code, core::For &original, bool isEntered,
                    Editor &editor) const;
};

/// Also replaces induction variables, and tests that indices do not wrap. The loop must have simple
/// bounds, and is left as it is. Nothing if there is neither a location nor an induction variable.
std::optional<PromotedLoop> promoteScalars(const core::For &loop, bool mayTest, Editor &editor);

} // namespace kc::optimisation
