// Chooses the private functions that the C compiler is asked to inline at every call: straight-line
// arithmetic that passes records by value, or that works on a buffer at indices which are constant
// once it is inlined. Extracted field arithmetic and cipher rounds are made of such functions. As
// calls, their values go through memory; inlined, they stay in registers.
//
// A hint changes no behaviour, and the source keeps its functions.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// Sets Function::alwaysInline.
void hintInlining(Editor &editor);

} // namespace kc::optimisation
