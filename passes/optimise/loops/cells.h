// Keeps in locals the cells that a loop uses: words at an address that does not change, such as an
// invariant load, an accumulator, an element of a small state array or a record's field. Each is
// loaded once before the loop and stored once after it.
//
// Sound because
// - nothing else that the loop touches overlaps a cell, unless both are only read. That is proved
//   or tested of the rewritten loop, which suffices: the two loops do the same up to the first
//   access that overlaps a cell, and there is none;
// - no access is added: a cell is loaded only if every turn touches it, stored only if every turn
//   writes it, and the code runs only if there is a turn;
// - every turn runs to its end, so nothing can see that a store is late.
// Only scalars and pointers are kept, so no array copy of a secret is made.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"

namespace kc::optimisation {

/// All of it must run only if the loop is entered.
struct LoopWithLocals {
  Statements loads;
  /// If this fails, the original loop must run in place of the rest. Null if there is no doubt.
  core::Expr *test = nullptr;
  core::For *loop;
  Statements stores;
  /// A C compiler would have loaded some cell in every turn, or stored several.
  bool savesWork = false;
};

/// Also replaces counters. The loop must have simple bounds, and is left as it is. Nothing if there
/// is neither a cell nor a counter.
std::optional<LoopWithLocals> keepCellsInLocals(const core::For &loop, bool mayTest,
                                                Editor &editor);

} // namespace kc::optimisation
