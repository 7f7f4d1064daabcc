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
inline Expr *formulaOf(const Function &spec) {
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

inline bool isExtentPredicate(const Expr &node) {
  return node.kind == ExprKind::Valid || node.kind == ExprKind::ValidBytes;
}
inline bool isSeparationPredicate(const Expr &node) {
  return node.kind == ExprKind::Disjoint || node.kind == ExprKind::EqOrDisjoint;
}

/// A path is a parameter, the result or a global, followed by any number of `.field` and `*`. Only
/// such a pointer can have a stated extent.
inline bool isPath(const Function &function, const Expr *expr) {
  while (expr->kind == ExprKind::Field ||
         (expr->kind == ExprKind::Index && expr->operand(1)->isInteger(0)))
    expr = expr->operand(0);
  return expr->kind == ExprKind::Global ||
         (expr->kind == ExprKind::Local && expr->local <= function.resultId());
}

/// Whether `other` is the same path, however its zero indices are typed.
inline bool samePath(const Expr *path, const Expr *other) {
  if (path->kind != other->kind)
    return false;
  if (path->kind == ExprKind::Index)
    return other->operand(1)->isInteger(0) && samePath(path->operand(0), other->operand(0));
  if (path->kind == ExprKind::Field)
    return path->member == other->member && samePath(path->operand(0), other->operand(0));
  return sameExpr(path, other);
}

/// A location is a pointer, or a Span of one.
inline Expr *pointerOfLocation(Expr *location) {
  return location->kind == ExprKind::Span ? location->operand(0) : location;
}

} // namespace kc::core
