// Inequalities between terms, with no solver. The newest atom is replaced by one of its bounds,
// again and again, for a bounded number of steps. "No" always means "not shown".
#pragma once

#include "passes/facts/model/term.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace kc::facts {

/// What holds on a path, newest first. Paths share their beginnings, and null is the empty list.
struct Condition {
  Term nonNegative;
  const Condition *outer;
  uint32_t depth;
};
using Path = const Condition *;

/// Conditions that hold on both paths.
Path commonPath(Path a, Path b);

class Prover {
public:
  Prover(Algebra &algebra, Arena &arena) : algebra_(algebra), arena_(arena) {}

  /// The path, and `term >= 0`.
  Path assuming(Term term, Path path);

  bool nonNegative(Term term, Path path) { return atMost(0, term, path); }
  bool positive(Term term, Path path) { return atMost(1, term, path); }
  bool atMost(Term a, Term b, Path path) {
    if (a.isConstant() && b.isConstant())
      return a.constant() <= b.constant();
    return a.known() && b.known() && proveAtMost(a, b, path);
  }

  /// A bound in the values at the function's entry, or unknown.
  Term upperAtEntry(Term term, Path path);
  Term lowerAtEntry(Term term, Path path);
  /// The newest condition that bounds the atom from above, or unknown.
  static Term conditionOn(const Atom &atom, Path path);
  /// A small constant bound that always holds, or unknown.
  Term constantUpper(Term term);

private:
  /// Takes `numerator` and `denominator`, and says whether to stop.
  using Candidate = llvm::function_ref<bool(Term, int64_t)>;

  bool proveAtMost(Term a, Term b, Path path);
  bool search(Term goal, Path path);
  Term searchUpper(Term term, Path path, bool toConstant);
  bool eliminate(Term term, Path path, bool informativeOnly, Candidate candidate);
  bool eliminateProductWithDivisor(const Atom &atom, Algebra::Split parts, Path path,
                                   Candidate candidate);
  bool forEachBound(const Atom &atom, bool lower, Path path, bool informativeOnly, Candidate bound);

  Algebra &algebra_;
  Arena &arena_;
  int steps_ = 0;
};

} // namespace kc::facts
