// Guesses at which loops are worth rewriting. A wrong guess costs only speed or size.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"

namespace kc::optimisation {

/// A loop with a private call is rewritten only from this many iterations on.
constexpr uint64_t fewestExpandedIterations = 8;

/// Whether the loop may be long enough to pay for an overlap test and a second copy.
bool isWorthTests(const core::For &loop);

/// The same for a test that its indices do not wrap, which costs less.
bool isWorthWrapTest(const core::For &loop);

/// Whether the loop has a call beside which its index arithmetic does not matter.
bool hasCostlyCall(const core::For &loop);

bool callsPrivateFunction(const core::For &loop);

/// Whether it has a fixed address or a carried local, without which promotion has nothing to do.
bool mayGainFromPromotion(const LoopSummary &summary);

/// Whether more addresses are linear in `after`.
bool hasMoreLinearAddresses(const LoopSummary &after, const LoopSummary &before);

} // namespace kc::optimisation
