// Replaces a loop's `+%`, `-%` and `*%` with the plain operators where they do not wrap, since only
// those give an index a stride. All unsigned arithmetic in extracted code wraps.
//
// Sound because an operation that is linear in the loop's index is least and greatest in the first
// and last iterations. If its exact value fits its type in those two, as is shown from ranges or
// tested before the loop, then it fits in all. Operands are dealt with before their operation.
#pragma once

#include "passes/optimise/analysis/linear.h"
#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// What must hold before a loop for its addresses not to wrap.
struct WrapTests {
  /// The value fits `type` with that many of the highest bits to spare. Its own type may be wider.
  struct Upper {
    const core::Expr *value;
    const core::Type *type;
    unsigned clearedBits;
  };
  /// `lhs >= rhs`, in a type that holds both.
  struct Lower {
    Linear lhs, rhs;
    const core::Type *type;
  };

  llvm::SmallVector<Upper, 2> upper;
  llvm::SmallVector<Lower, 2> lower;

  void add(const Upper &test);
  /// Null if there is nothing to test.
  core::Expr *build(Editor &editor, Range range) const;
};

/// Whether the loop has a wrapping operator, and is of a kind that the functions below look at.
bool hasArithmeticToUnwrap(const core::For &loop, const Editor &editor);

/// Changes an innermost loop in place, where no test is needed.
void proveNoWrap(core::For &loop, Editor &editor);

/// Also changes the arithmetic of addresses that a test can show not to wrap, and gives the tests.
/// The loop must be a copy, which runs only if they hold.
///
/// They read only the bounds, and parts of the addresses that every iteration uses. So they can run
/// just before the loop, if it has simple bounds and is entered.
WrapTests assumeNoWrap(core::For &loop, Editor &editor);

} // namespace kc::optimisation
