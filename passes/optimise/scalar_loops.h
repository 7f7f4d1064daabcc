// Hints for a loop that is not going to be vectorised. Neither changes its behaviour.
//
// A very short turn spends much of its time on the counter, so gcc is asked to unroll it. And once
// it knows the buffers apart, gcc at -O3 vectorises some loops a lane at a time, which is slower
// than the scalar code; those are marked to stay scalar.
#pragma once

#include "passes/optimise/loop_summary.h"

namespace kc::optimisation {

void hintScalarLoop(core::For &loop, const LoopSummary &summary, Editor &editor);

/// Whether a turn stores four or more neighbouring bytes of a wider word that it has loaded. Scalar
/// code merges those stores into one, which vectors of bytes cannot match.
bool spellsWordsInBytes(const LoopSummary &summary);

} // namespace kc::optimisation
