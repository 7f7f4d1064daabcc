// Induction variable substitution: replaces a local that each iteration advances by a constant,
// such as a write position, with its value in terms of the loop's index. Accesses through it then
// have a stride. A local that each iteration leaves as it was becomes invariant.
//
// Sound because the new expressions have the values that the local had. If a step wraps, so do
// they; if none does, no part of them is larger than the local was.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// Changes the loop, which must be a copy with simple bounds, in place. Gives the assignments of
/// the final values, which must run after it, and only if it was entered.
Statements replaceInductionVariables(core::For &loop, llvm::ArrayRef<core::LocalId> carried,
                                     Editor &editor);

} // namespace kc::optimisation
