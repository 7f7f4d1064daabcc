// Decides whether facts imply a claim.
#pragma once

#include "verify/solver/model.h"

namespace kc::verify {

struct Verdict {
  enum class Kind : uint8_t {
    Proved,
    /// `model` makes the facts true and the claim false, by their true meaning.
    Refuted,
    /// The solver used up its resources.
    TooHard,
    TimedOut,
    /// The solver's models did not stand up, and it ran out of lemmas or of rounds.
    Inconclusive,
  };
  Kind kind;
  std::optional<Model> model;

  bool isProved() const { return kind == Kind::Proved; }
};

class Prover {
public:
  enum class Want : uint8_t {
    /// Spends little, and nothing on a refutation.
    Proof,
    /// Also a counterexample, with small values.
    Counterexample,
  };

  Prover(Terms &terms, Watchdog &watchdog, unsigned resourceLimit, unsigned timeLimit)
      : terms_(terms), watchdog_(watchdog), resourceLimit_(resourceLimit), timeLimit_(timeLimit) {}

  /// A counterexample meets as many of the `preferences` as it easily can.
  Verdict prove(llvm::ArrayRef<Term> facts, Term claim, Want want,
                llvm::ArrayRef<Term> preferences = {});

private:
  Terms &terms_;
  Watchdog &watchdog_;
  unsigned resourceLimit_, timeLimit_;
  /// Made for the first question, since many functions have none.
  std::optional<SolverContext> context_;
};

} // namespace kc::verify
