// Replaces a loop's `+%`, `-%` and `*%` with the plain operators where they do not wrap, since only
// those give an index a stride. All unsigned arithmetic in extracted code wraps.
//
// Sound because an operation that is linear in the loop's index is least and greatest in the first
// and last iterations. If its exact value fits its type in those two, as is shown from ranges or
// tested before the loop, then it fits in all. Operands are dealt with before their operation.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// Whether the loop has a wrapping operator, and is of a kind that the functions below look at.
bool hasArithmeticToUnwrap(const core::For &loop, const Editor &editor);

/// Changes an innermost loop in place, where no test is needed.
void proveNoWrap(core::For &loop, Editor &editor);

/// Also changes the arithmetic of addresses that a test can show not to wrap, and gives that test.
/// Null if there is none. The loop must be a copy with simple bounds, which runs only if the test
/// holds; the test must run only if the loop is entered.
///
/// The test reads only the bounds, and parts of the addresses that every iteration uses.
core::Expr *assumeNoWrap(core::For &loop, Editor &editor);

} // namespace kc::optimisation
