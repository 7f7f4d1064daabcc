// Chooses the loops that gcc is asked to unroll, which at -O2 it does only where the code shrinks.
// Once a short loop of fixed length is unrolled, its indices, shift counts and table entries are
// constants, its tests on the counter are gone, and the small arrays that it uses fit in registers.
//
// A hint changes no behaviour, and the source keeps its loop.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"

namespace kc::optimisation {

/// For an innermost loop.
bool isBestUnrolled(const core::For &loop, const std::optional<LoopSummary> &summary,
                    Editor &editor);

/// For a loop of fixed length that will be vectorised as it is.
void hintVectorUnrolling(core::For &loop);

/// For a loop around others, which have had their hints.
void hintOuterUnrolling(core::For &loop, Editor &editor);

} // namespace kc::optimisation
