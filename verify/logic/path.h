// What is known at one point of a function, and the quick reasoning that spares the solver:
// known literals, intervals, and short chains of inequalities.
#pragma once

#include "ast/support/analysis_limit.h"
#include "verify/logic/term.h"

namespace kc::verify {

class Path {
public:
  /// A point to go back to.
  struct Mark {
    size_t facts = 0;
    size_t branches = 0;
    size_t changes = 0;
  };

  explicit Path(Terms &terms) : terms_(&terms) {}

  void assume(Term fact);
  /// Assumes a condition that tells this path from the others.
  void branch(Term condition);
  /// Records a consequence of the facts, which the solver need not be told.
  void learn(Term fact);
  Mark mark() const { return {facts_.size(), branches_.size(), changes_.size()}; }
  void rewind(const Mark &mark);

  llvm::ArrayRef<Term> factsSince(const Mark &mark) const;
  Term branchesSince(const Mark &mark) const;
  /// The facts have been seen to contradict each other.
  bool isImpossible() const { return impossible_; }

  /// False means only that the quick reasoning did not show it.
  bool proves(Term claim);
  bool refutes(Term claim) { return proves(terms_->negation(claim)); }
  /// A constant where the condition is decided; otherwise the condition.
  Term decide(Term condition);
  /// An equal term, with decided choices made and unknowns replaced by the older terms they equal.
  Term resolve(Term term);
  Interval rangeOf(Term term);

private:
  enum class Table : uint8_t { Literal, Inequality, Clause, Equation, Impossible };
  using Ranges = llvm::DenseMap<Term, Interval>;

  void learnLiteral(Term literal);
  void learnInequality(const Linear &atMostZero);
  void learnEquation(const Linear &zero);
  void propagate(Term denied);
  bool isKnown(Term literal) const { return literals_.count(literal) != 0; }
  bool provesWithin(Term claim, unsigned depth);
  bool refutesConjunction(Term conjunction, unsigned depth);
  bool provesAtMostZero(const Linear &goal);
  bool search(const Linear &goal, unsigned depth, unsigned &steps, Ranges &ranges);
  llvm::SmallVector<Linear, 4> inequalitiesOn(Term atom) const;
  Interval rangeOf(Term term, Ranges &ranges, unsigned depth);

  Terms *terms_;
  std::vector<Term> facts_;
  std::vector<Term> branches_;
  std::vector<std::pair<Table, Term>> changes_;
  bool impossible_ = false;
  llvm::DenseSet<Term> literals_;
  /// Sums that are at most zero, under each of their atoms.
  llvm::DenseMap<Term, std::vector<Linear>> inequalities_;
  /// Conjunctions that are false, under each of their conjuncts.
  llvm::DenseMap<Term, TermList> clauses_;
  llvm::DenseMap<Term, Term> equations_;
};

/// Takes back what is assumed during its life.
class Hypothesis {
public:
  explicit Hypothesis(Path &path) : path_(path), mark_(path.mark()) {}
  Hypothesis(Path &path, Term fact) : Hypothesis(path) { path.assume(fact); }
  Hypothesis(const Hypothesis &) = delete;
  Hypothesis &operator=(const Hypothesis &) = delete;
  ~Hypothesis() { path_.rewind(mark_); }

private:
  Path &path_;
  Path::Mark mark_;
};

} // namespace kc::verify
