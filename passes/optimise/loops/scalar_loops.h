// Hints for a loop that is not going to be vectorised. Neither changes its behaviour.
//
// A very short iteration spends much of its time on the counter, so gcc is asked to unroll it. And
// once it knows the buffers apart, gcc at -O3 vectorises some loops a lane at a time, which is
// slower than the scalar code; those are marked to stay scalar.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"

namespace kc::optimisation {

/// Whether its iterations are so short and independent that the index arithmetic matters.
bool isBoundByItsCounter(const core::For &loop, const LoopSummary &summary);

void hintScalarLoop(core::For &loop, const LoopSummary &summary, Editor &editor);

} // namespace kc::optimisation
