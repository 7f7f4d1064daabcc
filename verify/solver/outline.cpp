#include "verify/solver/outline.h"

namespace kc::verify {

constexpr size_t fewestDropped = 60;

static bool isOperation(Term term) {
  return !term->isBoolean && term->op != Op::Constant && term->op != Op::Sum &&
         term->op != Op::Apply;
}

Term outline(Terms &terms, Term formula, unsigned depth) {
  llvm::DenseSet<Term> seen{formula};
  /// Visits what lies above the next operations, and gives those.
  const auto operationsUnder = [&](std::vector<Term> pending) {
    std::vector<Term> operations;
    while (!pending.empty()) {
      const Term term = pending.back();
      pending.pop_back();
      for (const Term argument : term->arguments)
        if (seen.insert(argument).second)
          (isOperation(argument) && argument->freeVariables == 0 ? operations : pending)
              .push_back(argument);
    }
    return operations;
  };
  std::vector<Term> cut = operationsUnder({formula});
  for (unsigned level = 0; level < depth; ++level)
    cut = operationsUnder(cut);

  const size_t kept = seen.size();
  for (std::vector<Term> below = cut; !below.empty() && seen.size() < kept + fewestDropped;)
    below = operationsUnder(below);
  if (seen.size() < kept + fewestDropped)
    return nullptr;
  Terms::Substitution replaced;
  for (const Term operation : cut)
    replaced[operation] = terms.apply(terms.declare(Unknown::Role::Hidden, operation->range));
  return terms.substitute(formula, replaced);
}

} // namespace kc::verify
