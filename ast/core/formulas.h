// Visits the formulas of a function, which the traversals of walk.h leave out, and reads their
// parts.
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

/// The formula that a `spec` stands for. Null for any other function, and after an error.
inline const Expr *formulaOf(const Function &spec) {
  const bool hasOne = spec.kind == FunctionKind::Spec && spec.body.size() == 1 &&
                      spec.body[0]->kind == StmtKind::Return;
  return hasOne ? spec.body[0]->as<Return>().value : nullptr;
}

/// The pointer that `test` compares with null by `op`, if any.
inline const Expr *pointerComparedWithNull(const Expr &test, Operator op) {
  if (!test.isBinary(op))
    return nullptr;
  if (test.operand(1)->kind == ExprKind::Null)
    return test.operand(0);
  return test.operand(0)->kind == ExprKind::Null ? test.operand(1) : nullptr;
}

/// A location is a pointer, or a Span of one.
inline Expr *pointerOfLocation(Expr *location) {
  return location->kind == ExprKind::Span ? location->operand(0) : location;
}

} // namespace kc::core
