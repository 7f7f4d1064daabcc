// Writes out the iterations of a loop's short inner loops, such as the taps of a filter or the
// words of a small state, so that the other transformations can treat the outer loop as an
// innermost one.
//
// Sound because each copy is the inner body with the literal that its counter would have.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// A copy of the loop. Null unless it is straight-line code and short inner loops, and stays small.
core::For *flattened(const core::For &loop, Editor &editor);

} // namespace kc::optimisation
