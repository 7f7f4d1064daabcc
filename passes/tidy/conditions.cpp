#include "passes/tidy/conditions.h"

#include "ast/core/walk.h"
#include "passes/tidy/known_answer.h"

namespace kc::tidying {

using namespace core;

namespace {

std::optional<bool> decideIntegers(const Expr &node) {
  if (sameExpr(node.operand(0), node.operand(1)))
    return holdsOfEquals(node.op);
  return knownAnswer(node.op, *node.operand(0), *node.operand(1));
}

bool isNeverNull(const Expr &pointer, llvm::function_ref<bool(LocalId)> isBuffer) {
  switch (pointer.kind) {
  case ExprKind::AddressOf:
  case ExprKind::Decay:
  case ExprKind::FunctionAddress:
  case ExprKind::String: return true;
  case ExprKind::Local: return isBuffer(pointer.local);
  case ExprKind::Global: return pointer.global->isArray;
  case ExprKind::Offset:
    return isNeverNull(*pointer.operand(0), isBuffer) ||
           (pointer.operand(1)->kind == ExprKind::Integer && !pointer.operand(1)->isInteger(0));
  case ExprKind::Cast:
    return pointer.operand(0)->type->kind != TypeKind::Scalar &&
           isNeverNull(*pointer.operand(0), isBuffer);
  default: return false;
  }
}

std::optional<bool> decideAddresses(const Expr &node, llvm::function_ref<bool(LocalId)> isBuffer) {
  const Expr &lhs = *node.operand(0);
  const Expr &rhs = *node.operand(1);
  if (node.op != Operator::Equal && node.op != Operator::NotEqual)
    return std::nullopt;
  if (sameExpr(&lhs, &rhs))
    return node.op == Operator::Equal;
  const auto isArray = [&](const Expr &e) {
    return (e.kind == ExprKind::Local || e.kind == ExprKind::Global) && isNeverNull(e, isBuffer);
  };
  const bool differ = (lhs.kind == ExprKind::Null && isNeverNull(rhs, isBuffer)) ||
                      (rhs.kind == ExprKind::Null && isNeverNull(lhs, isBuffer)) ||
                      (isArray(lhs) && isArray(rhs));
  return differ ? std::optional(node.op == Operator::NotEqual) : std::nullopt;
}

Expr *simplifyComparison(Expr *node, Builder &builder, llvm::function_ref<bool(LocalId)> isBuffer) {
  Expr *lhs = node->operand(0);
  Expr *rhs = node->operand(1);
  const Type &type = *lhs->type;
  if (type.is(Scalar::Bool) && (node->op == Operator::Equal || node->op == Operator::NotEqual)) {
    if (lhs->kind == ExprKind::Integer)
      std::swap(lhs, rhs);
    if (rhs->kind == ExprKind::Integer)
      return rhs->isInteger(1) == (node->op == Operator::Equal) ? lhs : builder.negation(lhs);
  }
  std::optional<bool> decided;
  if (type.kind != TypeKind::Scalar)
    decided = decideAddresses(*node, isBuffer);
  else if (!isFloat(type.scalar))
    decided = decideIntegers(*node);
  return decided && canBeDropped(node) ? builder.boolean(*decided, node->range) : node;
}

Expr *simplifyShortCircuit(Expr *node) {
  Expr *lhs = node->operand(0);
  Expr *rhs = node->operand(1);
  const Bits deciding = node->op == Operator::Or ? 1 : 0;
  if (lhs->kind == ExprKind::Integer)
    return lhs->isInteger(deciding) ? lhs : rhs;
  if (rhs->kind != ExprKind::Integer)
    return node;
  if (!rhs->isInteger(deciding))
    return lhs;
  return canBeDropped(lhs) ? rhs : node;
}

Expr *simplifyChoice(Expr *node, Builder &builder) {
  Expr *condition = node->operand(0);
  Expr *then = node->operand(1);
  Expr *otherwise = node->operand(2);
  if (condition->kind == ExprKind::Integer) {
    Expr *chosen = condition->isInteger(0) ? otherwise : then;
    // A bare null has no type in C.
    return chosen->kind == ExprKind::Null ? node : chosen;
  }
  const bool thenIsLiteral = then->kind == ExprKind::Integer;
  if (!node->type->is(Scalar::Bool) || (!thenIsLiteral && otherwise->kind != ExprKind::Integer))
    return node;
  const bool literal = (thenIsLiteral ? then : otherwise)->isInteger(1);
  Expr *first = literal == thenIsLiteral ? condition : builder.negation(condition);
  return simplifyShortCircuit(builder.binary(literal ? Operator::Or : Operator::And, first,
                                             thenIsLiteral ? otherwise : then, node->range));
}

} // namespace

bool canBeDropped(const Expr *expr) {
  return !anyNode(expr, [](const Expr &n) { return n.isCall() || n.type->is(Scalar::Checked); });
}

Expr *simplifyArithmetic(Expr *node, Builder &builder) {
  const bool isXor = node->op == Operator::BitXor;
  const bool repeats = node->op == Operator::BitAnd || node->op == Operator::BitOr;
  if (!isXor && !repeats && node->op != Operator::Subtract &&
      node->op != Operator::WrappingSubtract)
    return node;
  const Expr *lhs = node->operand(0);
  const Expr *rhs = node->operand(1);
  // clang takes `2 ^ 3` for a power.
  if (isXor && rhs->kind == ExprKind::Integer && (lhs->isInteger(2) || lhs->isInteger(10)))
    node->operand(0)->alternateSpelling = true;
  if (lhs->kind != rhs->kind || !sameExpr(lhs, rhs) || !canBeDropped(node))
    return node;
  return repeats ? node->operand(0) : builder.integer(node->type, 0, node->range);
}

Expr *simplifyCondition(Expr *node, Builder &builder, llvm::function_ref<bool(LocalId)> isBuffer) {
  switch (node->kind) {
  case ExprKind::Unary: {
    Expr *operand = node->operand(0);
    const bool absorbs = operand->kind == ExprKind::Integer || operand->kind == ExprKind::Unary ||
                         (operand->kind == ExprKind::Binary && isComparison(operand->op));
    return node->op == Operator::Not && absorbs ? builder.negation(operand) : node;
  }
  case ExprKind::Binary:
    if (isComparison(node->op))
      return simplifyComparison(node, builder, isBuffer);
    return isShortCircuit(node->op) ? simplifyShortCircuit(node) : node;
  case ExprKind::Conditional: return simplifyChoice(node, builder);
  case ExprKind::IsCase:
    if (node->operand(0)->kind == ExprKind::Construct && canBeDropped(node))
      return builder.boolean(node->operand(0)->member == node->member, node->range);
    return node;
  default: return node;
  }
}

} // namespace kc::tidying
