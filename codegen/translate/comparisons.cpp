// Comparisons of numbers and of addresses, in forms that no compiler warns of.
#include "ast/core/walk.h"
#include "codegen/translate/expressions.h"
#include "passes/tidy/known_answer.h"

namespace kc::codegen {

using namespace core;

namespace {

/// The `a` of `~a`, or of what gcc rewrites to it.
const Expr *complemented(const Expr &expr) {
  if (!expr.type->isInteger() || widthOf(expr.type->scalar) > 64)
    return nullptr;
  if (expr.kind == ExprKind::Unary)
    return expr.op == Operator::BitNot ? expr.operand(0) : nullptr;
  const Bits ones = wrapTo(expr.type->scalar, ~Bits{0});
  const bool flips = expr.isBinary(Operator::BitXor);
  if (flips && expr.operand(1)->isInteger(ones))
    return expr.operand(0);
  const bool subtracts =
      expr.isBinary(Operator::Subtract) || expr.isBinary(Operator::WrappingSubtract);
  return (flips || subtracts) && expr.operand(0)->isInteger(ones) ? expr.operand(1) : nullptr;
}

} // namespace

c::Expr Expressions::wideComparison(Operator op, c::Expr lhs, c::Expr rhs) {
  switch (op) {
  case Operator::Equal: return work_.call(Helper::Wide, "kc_u128_eq", {lhs, rhs});
  case Operator::NotEqual: return tree_.prefix("!", wideComparison(Operator::Equal, lhs, rhs));
  case Operator::Less: return work_.call(Helper::Wide, "kc_u128_lt", {lhs, rhs});
  case Operator::LessEqual: return work_.call(Helper::Wide, "kc_u128_le", {lhs, rhs});
  case Operator::Greater: return wideComparison(Operator::Less, rhs, lhs);
  default: return wideComparison(Operator::LessEqual, rhs, lhs);
  }
}

/// Compilers warn of a comparison whose answer they know. Its operands stay in use.
c::Expr Expressions::decided(c::Exprs operands, bool answer) {
  llvm::SmallVector<c::Expr, 3> steps;
  for (const c::Expr operand : operands)
    steps.push_back(tree_.prefix("(void)", operand));
  steps.push_back(tree_.atom(answer ? "true" : "false"));
  return tree_.parentheses(steps);
}

/// gcc warns of a comparison with a widened complement, even where a cast has made it exact.
c::Expr Expressions::compared(const Expr &operand, bool isWidened) {
  const Expr *inner = complemented(operand);
  const Scalar type = operand.type->scalar;
  const auto isCast = [](const Expr &node) { return node.kind == ExprKind::Cast; };
  if (inner && ((isWidened && widthOf(type) < 64) || anyNode(inner, isCast) ||
                (isNarrow(*operand.type) && isUnsigned(type))))
    return hiddenComplement(*inner);
  // It also warns of what holds only with 64-bit sizes: that this is not negative.
  if (isCast(operand) && type == Scalar::ISize && operand.operand(0)->type->is(Scalar::U32))
    return tree_.call("kc_isize", converted(*operand.operand(0)));
  const auto isPlainInteger = [](const Type &of) {
    return of.isInteger() && widthOf(of.scalar) <= 64;
  };
  if (isCast(operand) && !isCheckedCast(operand) && isPlainInteger(*operand.type) &&
      isPlainInteger(*operand.operand(0)->type))
    return cast(type, compared(*operand.operand(0), true));
  if (operand.kind != ExprKind::Conditional || !isNarrow(*operand.type) ||
      ifdef::isCondition(*operand.operand(0)))
    return promoted(operand);
  const c::Expr condition = value(*operand.operand(0));
  const c::Expr then = compared(*operand.operand(1), isWidened);
  return tree_.conditional(condition, then, compared(*operand.operand(2), isWidened));
}

c::Expr Expressions::numberComparison(const Expr &expr) {
  const Expr &lhs = *expr.operand(0);
  const Expr &rhs = *expr.operand(1);
  const c::Expr left = compared(lhs, false);
  const c::Expr right = compared(rhs, false);
  if (lhs.type->is(Scalar::U128))
    return wideComparison(expr.op, left, right);
  if (!isFloat(lhs.type->scalar) && c::sameText(left, right) && !containsCall(&lhs))
    return decided(left, tidying::holdsOfEquals(expr.op));
  // Tidying has decided those whose operands it could drop.
  const std::optional<bool> answer = tidying::knownAnswer(expr.op, lhs, rhs);
  if (!answer)
    return tree_.infix(infixOf(expr.op), left, right);
  if (lhs.kind == ExprKind::Integer || rhs.kind == ExprKind::Integer)
    return decided(lhs.kind == ExprKind::Integer ? right : left, *answer);
  return decided({left, right}, *answer);
}

c::Expr Expressions::comparison(Operator op, c::Expr lhs, const Expr &rhs) {
  if (rhs.type->is(Scalar::U128))
    return wideComparison(op, lhs, value(rhs));
  if (op == Operator::Less && rhs.isInteger(smallestOf(rhs.type->scalar)))
    return decided(lhs, false);
  return tree_.infix(infixOf(op), lhs, compared(rhs, false));
}

bool Expressions::isSurelyNotNull(const Expr &pointer) const {
  switch (pointer.kind) {
  case ExprKind::Local: return work_.locals.isArray(pointer.local);
  case ExprKind::Global: return pointer.global->isArray;
  case ExprKind::Cast: return isSurelyNotNull(*pointer.operand(0));
  case ExprKind::AddressOf:
  case ExprKind::Decay:
  case ExprKind::FunctionAddress:
  case ExprKind::Offset: return true;
  default: return false;
  }
}

c::Expr Expressions::addressComparison(const Expr &expr) {
  const Expr &lhs = *expr.operand(0);
  const Expr &rhs = *expr.operand(1);
  const bool hasNull = lhs.kind == ExprKind::Null || rhs.kind == ExprKind::Null;
  c::Expr left = value(lhs);
  c::Expr right = value(rhs);
  if (lhs.type->kind == TypeKind::String) {
    const c::Expr same = work_.call(Helper::Memory, "kc_same_text", {left, right});
    return expr.op == Operator::Equal ? same : tree_.prefix("!", same);
  }
  if (c::sameText(left, right) && !containsCall(&lhs))
    return decided(left, tidying::holdsOfEquals(expr.op));
  // Compilers warn of a comparison whose answer they know, and of pointers whose inner levels
  // differ in const. They do neither for integers.
  const Function *owner = work_.locals.function();
  const bool warns = hasNull ? isSurelyNotNull(lhs) || isSurelyNotNull(rhs)
                             : (isSurelyNotNull(lhs) && isSurelyNotNull(rhs)) ||
                                   cTypeOf(owner, lhs).element != cTypeOf(owner, rhs).element ||
                                   lhs.type->kind == TypeKind::Function;
  if (warns) {
    left = tree_.prefix("(uintptr_t)", left);
    right = tree_.prefix("(uintptr_t)", right);
  }
  return tree_.infix(infixOf(expr.op), left, right);
}

} // namespace kc::codegen
