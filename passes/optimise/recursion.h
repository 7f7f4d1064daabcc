// Restates a function that is one test, and a tail call to itself on one side of it, as a `while`
// loop for the other transformations. F* code counts in this way wherever it has no loop
// combinator.
//
// Sound because the loop makes the same turns, on copies of the parameters that change. Those are
// all scalars, so what is known of the pointers at the first call holds in every turn.
#pragma once

#include "passes/optimise/editor.h"

namespace kc::optimisation {

/// The function's own body is as it was until `finish` is called.
struct RestatedRecursion {
  /// Declares the copies.
  Statements start;
  core::While *loop = nullptr;
  /// What the function does once the test fails, still in terms of the parameters.
  Statements exit;
  Renaming copies;

  /// Makes the function run `turns` in place of `loop`.
  void finish(const Statements &turns, Editor &editor);
};

std::optional<RestatedRecursion> restateRecursion(Editor &editor);

} // namespace kc::optimisation
