// Splits a loop into its whole blocks of iterations and the rest. At -O2, gcc vectorises only a
// loop that needs neither a check for overlap nor a remainder of its own, which the first part now
// is.
//
// Sound because the iterations are the same and in the same order. Where the buffers may overlap,
// the first part runs only behind a test, and otherwise the second part makes every iteration.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"

namespace kc::optimisation {

struct BlockOptions {
  bool mayTest;
  bool mayUseWorkers;
  /// The code runs only if the loop has an iteration.
  bool isEntered;
};

/// What to run in place of the loop, which must have simple bounds. Nothing if it would not be
/// vectorised, or would be as it is. On success the loop itself becomes the second part.
std::optional<Statements> splitIntoBlocks(core::For &loop, const LoopSummary &summary,
                                          BlockOptions options, Editor &editor);

/// Whether a C compiler can vectorise the loop with no help but `size_t` indices.
bool isVectorisedAsItIs(const core::For &loop, const LoopSummary &summary, Editor &editor);

/// Makes up for gcc, which does not unroll what it has vectorised.
constexpr uint8_t vectorUnroll = 4;

} // namespace kc::optimisation
