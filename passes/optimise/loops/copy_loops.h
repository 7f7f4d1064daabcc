// Replaces a loop that only copies one run of elements to another with a `blit`, which is `memcpy`.
//
// Sound because the two runs are apart, as is proved or tested, so the order of the iterations does
// not matter.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"

namespace kc::optimisation {

/// The loop must have simple bounds. `isEntered` says that it has an iteration.
std::optional<Statements> copyAtOnce(core::For &loop, const LoopSummary &summary, bool mayTest,
                                     bool isEntered, Editor &editor);

} // namespace kc::optimisation
