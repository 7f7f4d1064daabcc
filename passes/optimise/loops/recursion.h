// Restates a function that is one test, and a tail call to itself on one side of it, as a `while`
// loop for the other transformations. F* code counts in this way wherever it has no loop
// combinator.
//
// Sound because the loop makes the same iterations, and assigns the parameters as the call would.
// Those that change are all scalars, so what is known of the pointers at the first call holds in
// every iteration.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// Shares statements with the function's body, which stays as it is.
struct RestatedRecursion {
  core::While *loop;
  /// What the function does once the test fails.
  Statements exit;
  /// Whether that reads the parameter which the test compares.
  bool needsCounter;
};

std::optional<RestatedRecursion> restateRecursion(Editor &editor);

} // namespace kc::optimisation
