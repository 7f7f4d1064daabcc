// Moves the rounded lengths of inner loops out of the loops around them. Where gcc moves one
// itself, it forgets that it is a multiple of the block, and then does not vectorise at -O2.
//
// Sound because such a length only divides and multiplies back locals that never change, so it has
// the same value earlier, and computing it cannot fail.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// Of the locals that the editor has added to its function.
void hoistLengths(Editor &editor);

} // namespace kc::optimisation
