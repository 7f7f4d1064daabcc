// Tests once, before a nest of loops, that the indices of its innermost loop do not wrap. Otherwise
// an index such as `i * width + j` is tested again for each row.
//
// Sound because each value that the innermost loop would test is replaced with an upper bound of
// it: a counter with the end of its loop, and a product with the exact product of such bounds. They
// are made of immutable locals from outside the nest, and computing them cannot fail.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

struct ExactNest {
  /// It may run in place of the source's nest if `test` holds.
  core::For *copy;
  core::Expr *test;
  /// Of the source's nest.
  core::For *innermost;
};

/// Nothing if no test is needed or would gain much, or if one must stay inside the nest.
std::optional<ExactNest> assumeNoWrapInNest(core::For &nest, Editor &editor);

} // namespace kc::optimisation
