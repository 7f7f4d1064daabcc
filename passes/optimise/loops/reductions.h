// Splits a loop that only gathers values, as a sum or a maximum does, into runs of a fixed length
// and the rest. At -O2, gcc vectorises a cheap reduction only if it knows that the run is long.
// Small values, such as bytes or the results of comparisons, are added up in a narrow local for
// each run: a vector holds more of those, and nothing has to be widened.
//
// Sound because the iterations are the same and in the same order. A narrow local is used only
// where the iteration does nothing with the total but add to it, and no run of the largest values
// overflows it.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"
#include "passes/optimise/loops/strip_mining.h"

namespace kc::optimisation {

struct Runs {
  Strips whole;
  bool areNarrow;
};

/// Made of copies of a loop with simple bounds. They must run only if it is entered.
std::optional<Runs> gatherInRuns(const core::For &loop, const LoopSummary &summary, Editor &editor);

} // namespace kc::optimisation
