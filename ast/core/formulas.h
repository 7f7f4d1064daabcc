// Visits the formulas of a function, which the traversals of walk.h leave out.
#pragma once

#include "ast/core/walk.h"

namespace kc::core {

template <typename Visit>
void forEachFormula(const Contract &contract, Visit &&visit) {
  for (const auto clauses : {contract.preconditions, contract.postconditions, contract.invariants,
                             contract.modifies, contract.frees, contract.decreases})
    for (const Clause &clause : clauses)
      visit(clause.expr);
}

/// Calls `visit(Expr *)` on its clauses, those of its loops, its assertions, and a spec's body.
template <typename Visit>
void forEachFormula(const Function &function, Visit &&visit) {
  forEachFormula(function.contract, visit);
  walkStatements(function.body, [&](const Stmt &stmt) {
    if (const auto *assertion = stmt.dynCast<Assert>())
      visit(assertion->formula);
    else if (const auto *assumption = stmt.dynCast<Assume>())
      visit(assumption->formula);
    else if (const auto *loop = stmt.dynCast<While>(); loop && loop->contract)
      forEachFormula(*loop->contract, visit);
    else if (const auto *counted = stmt.dynCast<For>(); counted && counted->contract)
      forEachFormula(*counted->contract, visit);
    else if (function.kind == FunctionKind::Spec)
      forEachOperand(stmt, visit);
  });
}

} // namespace kc::core
