// Decides whether a loop suits a vectoriser, and groups its accesses into streams: runs of
// consecutive elements that the iterations work through in step.
//
// The C compiler checks the dependences itself, so a wrong forecast costs only speed. Workers rely
// on two things: every access is in a stream, and no address is used as a value.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"

namespace kc::optimisation {

/// Each iteration touches all of `|stride|` neighbouring elements, which no other iteration touches
/// through this stream.
struct Stream {
  /// Stands for all of an iteration's accesses: it is at the lowest element, and as wide as the
  /// stride.
  Access window;
  /// Indices in the summary.
  llvm::SmallVector<size_t, 2> accesses;

  int64_t stride() const { return window.address.offset->stride; }
};

struct VectorShape {
  llvm::SmallVector<Stream, 4> streams;
  /// The bytes of the narrowest value, which decides how many iterations one vector holds.
  unsigned narrowest;
};

std::optional<VectorShape> vectorShapeOf(const core::For &loop, const LoopSummary &summary,
                                         Editor &editor);

/// Whether two streams pass over the same elements a few iterations apart, as in a stencil.
bool areNeighbours(const Stream &a, const Stream &b);

/// Whether an iteration stores four or more neighbouring bytes of a wider word that it has loaded.
/// Scalar code merges those stores into one, which vectors of bytes cannot match.
bool spellsWordsInBytes(const LoopSummary &summary);

} // namespace kc::optimisation
