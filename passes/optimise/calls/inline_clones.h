// Gives the loops that call a small exported function of words, such as a rotation, a clone of it
// that is `static inline`. A C compiler cannot inline the function itself from another file, and in
// a shared library gcc does not even from the same one.
//
// Sound because the clone has the same body, and the function keeps its own for C's callers.
// Functions that may be replaced, such as those of a library module, have no body here.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// Redirects the calls in loops, and in the functions that loops call at any depth.
void callClonesFromLoops(Editor &editor);

} // namespace kc::optimisation
