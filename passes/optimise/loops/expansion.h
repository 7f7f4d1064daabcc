// Replaces a loop's calls of small functions with their bodies, so that the other transformations
// see the accesses that those make, such as a `put_byte(writer, x)`.
//
// Sound because the arguments are evaluated once, in order, into new locals. A body runs just
// before the statement that called it, which changes nothing: either the call is all that the
// statement does, or nothing in the statement writes. A call under a condition stays where it is.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// Whether the loop has a call that expandCalls may replace.
bool hasSmallCall(const core::For &loop, Editor &editor);

/// Changes the loop, which must be a copy, in place.
void expandCalls(core::For &loop, Editor &editor);

} // namespace kc::optimisation
