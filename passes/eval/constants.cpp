#include "passes/eval/constants.h"

#include "ast/core/walk.h"

namespace kc::eval {

using namespace core;

/// Its value may be copied to a reader. A chain of long ones could grow without bound.
static bool isShortConstant(const Global &global) {
  constexpr unsigned mostNodes = 32;
  unsigned nodes = 0;
  const Variable &variable = global.variable;
  return global.value && variable.type->isInteger() && !variable.isMutable &&
         !variable.addressTaken &&
         !anyNode(global.value, [&](const Expr &) { return ++nodes > mostNodes; });
}

Expr *Constants::find(Expr *expr, bool runCalls) {
  if (isLiteral(expr))
    return expr;
  Expr *closed = withoutLocals(*expr, runCalls);
  if (!closed)
    return nullptr;
  Expr *constant = compute_(*closed);
  return constant ? constant : forTarget(closed);
}

Expr *Constants::withoutLocals(const Expr &expr, bool runCalls) {
  if (expr.kind == ExprKind::Local) {
    const Expr *value = valueOfLocal(expr.local, runCalls);
    return value ? builder_.clone(value) : nullptr;
  }
  if (expr.isCall() && !runCalls)
    return nullptr;
  llvm::SmallVector<Expr *> operands;
  for (const Expr *operand : expr.operands())
    if (!operands.emplace_back(withoutLocals(*operand, runCalls)))
      return nullptr;
  return withOperands(expr, operands);
}

Expr *Constants::valueOfLocal(LocalId local, bool runCalls) {
  const Variable &variable = function_[local];
  if (function_.isParameter(local) || variable.isMutable || variable.addressTaken)
    return nullptr;
  if (definitions_.empty()) {
    definitions_.resize(function_.locals.size());
    walkStatements(function_.body, [&](const Stmt &stmt) {
      if (const auto *declared = stmt.dynCast<Declare>())
        definitions_[indexOf(declared->local)].value = declared->value;
    });
  }
  Definition &definition = definitions_[indexOf(local)];
  bool &tried = runCalls ? definition.triedWithCalls : definition.triedCheaply;
  if (!definition.value || definition.constant || std::exchange(tried, true))
    return definition.constant;
  Expr *constant = find(definition.value, runCalls);
  // Copying more than a literal to each use could grow without bound.
  const bool isSmall = constant && (isLiteral(constant) || constant->operandCount == 0);
  return definition.constant = isSmall ? constant : nullptr;
}

/// C spells these with its own operators, so they are constant expressions on every target.
Expr *Constants::forTarget(const Expr *expr) {
  const auto isPlain = [](const Type &type) {
    return type.isInteger() && isUnsigned(type.scalar) && widthOf(type.scalar) <= 64;
  };
  switch (expr->kind) {
  case ExprKind::SizeOf: break;
  case ExprKind::Global:
    return isShortConstant(*expr->global) ? forTarget(expr->global->value) : nullptr;
  case ExprKind::Cast:
    if (!isPlain(*expr->operand(0)->type) || expr->type->kind != TypeKind::Scalar ||
        expr->type->is(Scalar::Bool) || expr->type->is(Scalar::U128) ||
        expr->type->is(Scalar::Checked))
      return nullptr;
    break;
  case ExprKind::Unary:
  case ExprKind::Binary:
    if (!isPlain(*expr->type))
      return nullptr;
    break;
  case ExprKind::Construct:
  case ExprKind::ArrayValue:
  case ExprKind::ArrayRepeat: break;
  default: return nullptr;
  }
  llvm::SmallVector<Expr *> operands;
  for (Expr *operand : expr->operands()) {
    Expr *constant = isLiteral(operand) ? operand : compute_(*operand);
    if (!operands.emplace_back(constant ? constant : forTarget(operand)))
      return nullptr;
  }
  return withOperands(*expr, operands);
}

Expr *Constants::withOperands(const Expr &expr, llvm::ArrayRef<Expr *> operands) {
  Expr *copy = builder_.expr(expr.kind, expr.type, expr.range, operands);
  *copy = expr;
  return copy;
}

} // namespace kc::eval
