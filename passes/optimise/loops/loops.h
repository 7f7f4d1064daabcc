// Applies the loop transformations to each innermost loop of a function, and keeps the result only
// where a C compiler will make something of it.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

void optimiseLoops(core::Function &function, bool mayUseRestrict, Editor &editor);

} // namespace kc::optimisation
