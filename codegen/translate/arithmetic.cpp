// Numbers. C computes in `int` whatever is narrower, and leaves signed overflow undefined; the
// source does neither. kc.h checks the rest of what this relies on: that `int` has 32 bits, that a
// conversion to a signed type wraps, and that `>>` keeps a sign.
#include "ast/core/walk.h"
#include "codegen/translate/expressions.h"

#include <bit>

namespace kc::codegen {

using namespace core;

namespace {

bool wraps(Operator op) { return op >= Operator::WrappingAdd && op <= Operator::WrappingMultiply; }

bool isBitwise(Operator op) { return op >= Operator::BitAnd && op <= Operator::BitXor; }

/// Whether C's result, for operands of a narrow type, may lie outside that type.
bool mayLeaveRange(const Expr &expr) {
  if (expr.kind == ExprKind::Unary)
    return isUnsigned(expr.type->scalar);
  return wraps(expr.op) || expr.op == Operator::ShiftLeft;
}

/// Whether C would leave it undefined in the signed type. That includes `-1 << 1`.
bool goesThroughUnsigned(Operator op, Scalar type) {
  return isSigned(type) && (op == Operator::ShiftLeft || (wraps(op) && widthOf(type) >= 32));
}

Scalar unsignedFor(Scalar type) {
  if (type == Scalar::ISize)
    return Scalar::USize;
  return widthOf(type) == 64 ? Scalar::U64 : Scalar::U32;
}

/// Skips a cast between unsigned types that loses nothing on any target. One around arithmetic
/// stays, to show that the arithmetic is narrower.
const Expr &withoutWidening(const Expr &expr) {
  if (expr.kind != ExprKind::Cast || !expr.type->isInteger())
    return expr;
  const Expr &operand = *expr.operand(0);
  const Scalar to = expr.type->scalar;
  const bool widens = operand.type->isInteger() && isUnsigned(to) && to != Scalar::U128 &&
                      !operand.type->is(Scalar::USize) && fitsIn(operand.type->scalar, to);
  const bool computes = operand.kind == ExprKind::Binary || operand.kind == ExprKind::Unary ||
                        operand.kind == ExprKind::Conditional;
  // gcc would look through this cast too, and warn that the sign may change.
  const bool dropsSign = operand.kind == ExprKind::Cast && operand.operand(0)->type->isInteger() &&
                         isSigned(operand.operand(0)->type->scalar);
  return widens && !computes && !dropsSign ? operand : expr;
}

bool isConvertedTruth(const Expr &expr) {
  return expr.kind == ExprKind::Cast &&
         (expr.operand(0)->type->is(Scalar::Bool) || isConvertedTruth(*expr.operand(0)));
}

llvm::StringRef wideName(Operator op) {
  switch (op) {
  case Operator::Add:
  case Operator::WrappingAdd: return "kc_u128_add";
  case Operator::Subtract:
  case Operator::WrappingSubtract: return "kc_u128_sub";
  case Operator::Divide: return "kc_u128_div";
  case Operator::Remainder: return "kc_u128_rem";
  case Operator::BitAnd: return "kc_u128_and";
  case Operator::BitOr: return "kc_u128_or";
  case Operator::BitXor: return "kc_u128_xor";
  case Operator::ShiftLeft: return "kc_u128_shl";
  case Operator::ShiftRight: return "kc_u128_shr";
  default: return "kc_u128_mul";
  }
}

/// The operand of a cast to u128 that only adds zeros.
const Expr *widenedHalf(const Expr &expr) {
  if (expr.kind != ExprKind::Cast)
    return nullptr;
  const Type &from = *expr.operand(0)->type;
  return from.isInteger() && isUnsigned(from.scalar) && from.scalar != Scalar::U128
             ? expr.operand(0)
             : nullptr;
}

} // namespace

bool isCheckedCast(const Expr &expr) {
  if (expr.kind != ExprKind::Cast || !expr.type->is(Scalar::Checked))
    return false;
  const Type &from = *expr.operand(0)->type;
  return from.kind == TypeKind::Scalar &&
         (isFloat(from.scalar) || !fitsIn(from.scalar, Scalar::Checked));
}

const c::Infix &infixOf(Operator op) {
  using namespace c::infix;
  static constexpr const c::Infix *table[] = {
      &plus,     &minus,  &times,     &divide,  &c::infix::remainder, &plus,       &minus,
      &times,    &bitAnd, &bitOr,     &bitXor,  &shiftLeft,           &shiftRight, &equal,
      &notEqual, &less,   &lessEqual, &greater, &greaterEqual};
  return *table[static_cast<unsigned>(op)];
}

c::Expr Expressions::cast(Scalar type, c::Expr operand) {
  return tree_.prefix(tree_.join({"(", work_.types.nameOf(type), ")"}), operand);
}

c::Expr Expressions::checked(c::Expr exact) {
  return work_.call(Helper::Host, "kc_checked", exact);
}

c::Expr Expressions::numberCast(const Expr &expr) {
  const Expr &operand = *expr.operand(0);
  const Scalar from = operand.type->scalar;
  const Scalar to = expr.type->scalar;
  if (to == Scalar::Int)
    return number(operand);
  if (isCheckedCast(expr)) {
    if (isFloat(from))
      return work_.call(Helper::Host, "kc_checked_real", cast(Scalar::F64, value(operand)));
    if (fitsIn(from, Scalar::I64))
      return checked(cast(Scalar::I64, promoted(operand)));
    return work_.call(Helper::Host, "kc_checked_unsigned", saturated(operand));
  }
  if (needsWideCalls(*operand.type)) {
    if (isFloat(to))
      return work_.call(Helper::Wide, to == Scalar::F32 ? "kc_u128_to_f32" : "kc_u128_to_f64",
                        value(operand));
    return to == Scalar::U64 ? number(operand) : cast(to, number(operand));
  }
  if (needsWideCalls(*expr.type)) {
    const llvm::StringRef name = isSigned(from) ? "kc_u128_from_signed" : "kc_u128_from";
    return work_.call(Helper::Wide, isFloat(from) ? "kc_u128_from_f64" : name, value(operand));
  }
  if (from == to || (widthOf(from) == 32 && isSigned(from) && widthOf(to) == 32 && isSigned(to)))
    return value(operand);
  const c::Expr extended = to == Scalar::U32 ? signExtended(expr) : nullptr;
  return extended ? extended : cast(to, promoted(operand));
}

c::Expr Expressions::converted(const Expr &expr) {
  if (expr.kind == ExprKind::Conditional && expr.type->isInteger())
    return conditional(expr, true);
  return expr.kind == ExprKind::Integer ? integer(expr, false) : value(withoutWidening(expr));
}

c::Expr Expressions::promoted(const Expr &expr) {
  if (expr.kind == ExprKind::Integer)
    return integer(expr, false);
  const bool isExact =
      isNarrow(*expr.type) && expr.kind == ExprKind::Binary && !mayLeaveRange(expr);
  return isExact ? operation(expr) : value(expr);
}

c::Expr Expressions::number(const Expr &expr) {
  if (!expr.type->is(Scalar::U128))
    return promoted(expr);
  return work_.call(Helper::Wide, "kc_u128_low", value(expr));
}

c::Expr Expressions::saturated(const Expr &expr) {
  if (!expr.type->is(Scalar::U128))
    return converted(expr);
  return work_.call(Helper::Wide, "kc_u128_saturated", value(expr));
}

c::Expr Expressions::index(const Expr &expr) { return number(withoutWidening(expr)); }

c::Expr Expressions::size(const Expr &expr) {
  const Scalar type = expr.type->scalar;
  const bool converts = expr.kind == ExprKind::Integer || type == Scalar::USize ||
                        (isUnsigned(type) && widthOf(type) <= 32);
  return converts && type != Scalar::U128 ? converted(expr) : cast(Scalar::USize, number(expr));
}

c::Expr Expressions::hiddenComplement(const Expr &operand) {
  constexpr Scalar unsignedByBytes[] = {Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64};
  const Scalar type = operand.type->scalar;
  const Scalar bits = unsignedByBytes[std::countr_zero(widthOf(type) / 8)];
  const c::Expr flipped =
      tree_.call(tree_.join({"kc_not", std::to_string(widthOf(type))}),
                 isUnsigned(type) ? converted(operand) : cast(bits, promoted(operand)));
  return type == bits ? flipped : cast(type, flipped);
}

c::Expr Expressions::unary(const Expr &expr) {
  const Expr &operand = *expr.operand(0);
  if (expr.op == Operator::Not || expr.type->is(Scalar::Bool))
    return negated(operand);
  const bool flips = expr.op == Operator::BitNot;
  if (needsWideCalls(*expr.type))
    return flips ? work_.call(Helper::Wide, "kc_u128_not", value(operand))
                 : work_.call(Helper::Wide, "kc_u128_sub", {wideInteger(0, false), value(operand)});
  if (expr.type->is(Scalar::Checked) && !flips)
    return checked(tree_.prefix("-", cast(Scalar::I64, value(operand))));
  // gcc looks through the cast, and asks whether `!` was meant.
  if (flips && widthOf(expr.type->scalar) <= 64 && isConvertedTruth(operand))
    return hiddenComplement(operand);
  if (!isNarrow(*expr.type))
    return tree_.prefix(flips ? "~" : "-", value(operand));
  return cast(expr.type->scalar, tree_.prefix(flips ? "~" : "-", promoted(operand)));
}

/// Whether C compilers can see that the operation divides by 0 or shifts too far.
bool Expressions::isVisiblyUndefined(const Expr &operation) const {
  const bool divides = operation.op == Operator::Divide || operation.op == Operator::Remainder;
  if (!operation.type->isInteger() || !(divides || isShift(operation.op)))
    return false;
  const Expr *rhs = operation.operand(1);
  while (rhs && rhs->kind != ExprKind::Integer) {
    if (rhs->kind == ExprKind::Local)
      rhs = work_.locals.constantOf(rhs->local);
    else if (rhs->kind == ExprKind::Global && !rhs->global->variable.isMutable)
      rhs = rhs->global->value;
    else
      rhs = rhs->kind == ExprKind::Cast ? rhs->operand(0) : nullptr;
  }
  return rhs && (divides ? rhs->bits() == 0 : rhs->bits() >= widthOf(operation.type->scalar));
}

/// Such an operation may stand where it never runs, and compilers would still warn of it.
c::Expr Expressions::hidden(const Expr &operand) {
  const c::Expr same = tree_.call("kc_hide", cast(Scalar::U64, number(operand)));
  return cast(operand.type->scalar, same);
}

c::Expr Expressions::binary(const Expr &expr) {
  if (isComparison(expr.op))
    return numberComparison(expr);
  if (needsWideCalls(*expr.type))
    return wideOperation(expr);
  const Scalar type = expr.type->scalar;
  const Expr &lhs = *expr.operand(0);
  const Expr &rhs = *expr.operand(1);
  if (type == Scalar::Checked && (isArithmetic(expr.op) || expr.op == Operator::ShiftLeft)) {
    const c::Expr wide = cast(Scalar::I64, converted(lhs));
    const c::Expr right = isVisiblyUndefined(expr) ? hidden(rhs) : converted(rhs);
    if (isArithmetic(expr.op))
      return checked(tree_.infix(infixOf(expr.op), wide, right));
    const c::Expr one = cast(Scalar::I64, tree_.atom("1"));
    return checked(
        tree_.infix(c::infix::times, wide, tree_.infix(c::infix::shiftLeft, one, right)));
  }
  const bool changesType =
      isNarrow(*expr.type) || type == Scalar::Bool || goesThroughUnsigned(expr.op, type);
  return changesType ? cast(type, operation(expr)) : operation(expr);
}

c::Expr Expressions::asUnsigned(const Expr &operand, Scalar type) {
  // A chain of wrapping operations stays unsigned throughout.
  const bool isUnsignedAlready = operand.kind == ExprKind::Binary && widthOf(type) >= 32 &&
                                 type != Scalar::Checked && goesThroughUnsigned(operand.op, type);
  return isUnsignedAlready ? operation(operand) : cast(unsignedFor(type), promoted(operand));
}

/// gcc looks through the casts in `a + (uint32_t)narrow`, and warns that the sign may change. Null
/// unless the 32-bit operand is such a number.
c::Expr Expressions::signExtended(const Expr &operand) {
  const Expr *narrow = &operand;
  while (narrow->kind == ExprKind::Cast && narrow->type->isInteger() && !isNarrow(*narrow->type) &&
         !isCheckedCast(*narrow))
    narrow = narrow->operand(0);
  if (widthOf(operand.type->scalar) != 32 || !isNarrow(*narrow->type) ||
      !isSigned(narrow->type->scalar))
    return nullptr;
  return tree_.call("kc_extend", value(*narrow));
}

c::Expr Expressions::operation(const Expr &expr) {
  const Scalar type = expr.type->scalar;
  const Expr &lhs = *expr.operand(0);
  const Expr &rhs = *expr.operand(1);
  const bool shifts = isShift(expr.op);
  // The product of two u16 can pass INT_MAX.
  const bool isRetyped = goesThroughUnsigned(expr.op, type) ||
                         (type == Scalar::U16 && expr.op == Operator::WrappingMultiply);
  const bool givesType = (shifts || rhs.kind == ExprKind::Integer) && !isNarrow(*expr.type);
  const c::Expr left = isRetyped ? asUnsigned(lhs, type) : givesType ? value(lhs) : promoted(lhs);
  c::Expr right = !shifts && isRetyped ? signExtended(rhs) : nullptr;
  const bool isPlain = shifts || (rhs.kind == ExprKind::Integer && rhs.bits() <= INT32_MAX);
  if (isVisiblyUndefined(expr))
    right = hidden(rhs);
  if (!right)
    right = isRetyped && !isPlain ? asUnsigned(rhs, type) : promoted(rhs);
  return tree_.infix(infixOf(expr.op), left, right);
}

c::Expr Expressions::wideOperation(const Expr &expr) {
  const Expr *lhs = expr.operand(0);
  const Expr *rhs = expr.operand(1);
  const bool multiplies = expr.op == Operator::Multiply || expr.op == Operator::WrappingMultiply;
  const bool ofHalves = multiplies && widenedHalf(*lhs) && widenedHalf(*rhs);
  const c::Expr left = converted(ofHalves ? *widenedHalf(*lhs) : *lhs);
  const c::Expr right = converted(ofHalves ? *widenedHalf(*rhs) : *rhs);
  return work_.call(Helper::Wide, ofHalves ? "kc_u128_mul_wide" : wideName(expr.op), {left, right});
}

c::Expr Expressions::increment(c::Expr place, const Type &type) {
  if (!needsWideCalls(type))
    return tree_.suffix(place, "++");
  return tree_.assign(place,
                      work_.call(Helper::Wide, "kc_u128_add", {place, wideInteger(1, false)}));
}

c::Expr Expressions::assignment(const Expr &place, const Expr &assigned) {
  const c::Expr left = place.kind == ExprKind::Global ? global(*place.global) : value(place);
  const Type &type = *place.type;
  const Operator op = assigned.op;
  const bool updates = assigned.kind == ExprKind::Binary && type.isInteger() &&
                       (isNarrow(type) ? isBitwise(op) : !needsWideCalls(type)) &&
                       !type.is(Scalar::Checked) && !goesThroughUnsigned(op, type.scalar) &&
                       sameExpr(&place, assigned.operand(0)) && !containsCall(&place) &&
                       !isVisiblyUndefined(assigned);
  if (!updates)
    return tree_.assign(left, converted(assigned));
  const c::Infix &symbol = infixOf(op);
  const Expr &operand = *assigned.operand(1);
  if (operand.isInteger(1) && symbol.precedence == c::Precedence::Sum)
    return tree_.suffix(left, symbol.text == c::infix::plus.text ? "++" : "--");
  return tree_.compoundAssign(symbol, left, converted(operand));
}

} // namespace kc::codegen
