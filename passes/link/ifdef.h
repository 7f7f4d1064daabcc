// Conditions that the C preprocessor decides. The code that one guards may name what only some
// configurations define, so it must stay under its `#if`.
//
// The back end writes an `#if` for a branch whose condition is `P` or `P && rest`, and for the
// right side of `P && e` and `P || e`. So a pass that moves such a condition to a variable repeats
// `P` where it tests the variable.
#pragma once

#include "ast/core/builder.h"
#include "ast/core/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::ifdef {

/// Whether it is made of `@ifdef` externals, with `!`, `&&` and `||`.
inline bool isCondition(const core::Expr &expr) {
  if (expr.kind == core::ExprKind::Global)
    return expr.global->isIfDef() && expr.global->isExternal;
  const bool combines = (expr.kind == core::ExprKind::Unary && expr.op == Operator::Not) ||
                        expr.isBinary(Operator::And) || expr.isBinary(Operator::Or);
  // From the right, so that a long chain of other conditions is refused at once.
  return combines && llvm::all_of(llvm::reverse(expr.operands()),
                                  [](const core::Expr *operand) { return isCondition(*operand); });
}

/// The `P` of `P` or of `P && rest`. Null if there is none.
inline const core::Expr *leadingCondition(const core::Expr &expr) {
  if (isCondition(expr))
    return &expr;
  return expr.isBinary(Operator::And) ? leadingCondition(*expr.operand(0)) : nullptr;
}

/// Whether it may be copied. A chain of `let`s could otherwise double it at each step.
inline bool isShort(const core::Expr &condition) {
  unsigned budget = 256;
  return !anyNode(&condition, [&](const core::Expr &) { return --budget == 0; });
}

/// `condition && expr`, with a copy of the condition, which may be null.
inline core::Expr *guarded(core::Builder &builder, const core::Expr *condition, core::Expr *expr) {
  return condition ? builder.binary(Operator::And, builder.clone(condition), expr, expr->range)
                   : expr;
}

} // namespace kc::ifdef
