// All that the rest of kc sees of Z3. It answers questions with no quantifiers: a Forall is just a
// Boolean here, and a defined function is uninterpreted.
#pragma once

#include "verify/logic/term.h"
#include "verify/solver/watchdog.h"

namespace kc::verify {

enum class Encoding : uint8_t {
  /// Fast, but products, division by a variable, and bit and float operations are uninterpreted.
  Linear,
  /// The same, but Z3 multiplies. It may then overrun its resource limit.
  Nonlinear,
  /// Exact, with each term as wide as its range needs. Every range must be bounded, and an
  /// unknown's arguments must fit `widestArgument` bits.
  BitVectors,
};
constexpr unsigned widestArgument = 132;

enum class Answer : uint8_t { Satisfiable, Unsatisfiable, Unknown };

/// The state that the questions of one proof share. Z3 answers the same each time only for the same
/// questions in a new context, so no two proofs share one.
class SolverContext {
public:
  SolverContext();
  ~SolverContext();

  /// Z3's work on all checks so far, in the units of the resource limit.
  uint64_t work() const;

private:
  friend class Solver;
  struct Implementation;
  std::unique_ptr<Implementation> implementation_;
};

class Solver {
public:
  Solver(SolverContext &context, Encoding encoding, unsigned resourceLimit);
  ~Solver();

  /// Ranges of unknowns are not implied; see `restrictToRange`.
  void add(Term fact);
  /// Says that an uninterpreted term lies in its range, which Terms would simplify to `true`.
  void restrictToRange(Term term);
  /// Whether the facts can hold together with `wishes`.
  Answer check(llvm::ArrayRef<Term> wishes, Watchdog::Alarm &alarm);
  /// After Unsatisfiable: wishes that cannot all hold.
  TermList conflict() const;

  // In the last model found.
  Number valueOf(Term term) const;
  Number valueOf(const Unknown &unknown, llvm::ArrayRef<Number> arguments) const;

private:
  struct Implementation;
  std::unique_ptr<Implementation> implementation_;
};

} // namespace kc::verify
