// Evaluates terms with their true meaning, taking only the unknowns from the solver's model. This
// is what keeps a counterexample from being an artefact of what the solver was not told.
#pragma once

#include "verify/solver/z3_solver.h"

#include <map>

namespace kc::verify {

class Model {
public:
  /// Missing where it would take too long to find, or depends on a function with no definition.
  using Result = std::optional<Number>;

  explicit Model(std::shared_ptr<const Solver> solver) : solver_(std::move(solver)) {}

  Result evaluate(Term term);
  bool holds(Term term) { return evaluate(term) == 1; }
  /// The body of a Forall at one value.
  Result evaluateAt(Term quantifier, const Number &value);

private:
  using Values = llvm::DenseMap<Term, Result>;
  /// The values of quantifier variables and parameters, and of the terms that depend on them.
  struct Scope {
    const Scope *outer = nullptr;
    Term variable = nullptr;
    /// Of the innermost definition, or of the whole model.
    Values *closed = nullptr;
    Values open = Values();
  };

  Result evaluate(Term term, Scope &scope);
  Result compute(Term term, Scope &scope);
  Result conjunction(Term term, Scope &scope);
  Result quantifier(Term term, Scope &scope);
  Result bodyAt(Term quantifier, const Number &value, const Scope &scope);
  Result apply(const Unknown &unknown, const std::vector<Number> &arguments);
  Result unfold(const Definition &definition, llvm::ArrayRef<Number> arguments);

  std::shared_ptr<const Solver> solver_;
  Values values_;
  std::map<std::pair<uint32_t, std::vector<Number>>, Result> applications_;
  size_t stepsLeft_ = 200'000;
  unsigned unfoldings_ = 0;
};

} // namespace kc::verify
