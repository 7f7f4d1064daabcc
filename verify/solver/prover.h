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

  /// Z3's work on all questions so far. One that ran out of time counts as a whole resource limit.
  uint64_t work() const { return (context_ ? context_->work() : 0) + timeouts_ * resourceLimit_; }

private:
  Terms &terms_;
  Watchdog &watchdog_;
  unsigned resourceLimit_, timeLimit_;
  uint64_t timeouts_ = 0;
  /// Made for the first question, since many functions have none.
  std::optional<SolverContext> context_;
};

} // namespace kc::verify
