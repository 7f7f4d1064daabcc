#include "passes/tidy/value_ranges.h"

#include "ast/core/walk.h"

namespace kc::tidying {

using namespace core;

namespace {

/// Bounds the work on each expression. It is no AnalysisLimit, since C compilers warn of the
/// comparisons that a lower one would leave undecided.
constexpr unsigned deepestOperand = 8;

ValueRange withBits(Scalar type, Bits mayBeOne, Bits mustBeOne) {
  mayBeOne = wrapTo(type, mayBeOne);
  mustBeOne = wrapTo(type, mustBeOne);
  // Each bit adds to the value, but for the sign.
  const Bits unknownSign = smallestOf(type) & mayBeOne & ~mustBeOne;
  return {SignedBits(mustBeOne | unknownSign), SignedBits(mayBeOne & ~unknownSign), mayBeOne,
          mustBeOne};
}

ValueRange exactly(Scalar type, Bits value) { return withBits(type, value, value); }
ValueRange anyValue(Scalar type) { return withBits(type, ~Bits{0}, 0); }

/// For the result of an operation on unbounded integers, which wraps if it leaves the type.
/// `mayBeOne` must hold either way.
ValueRange between(Scalar type, SignedBits least, SignedBits most, Bits mayBeOne = ~Bits{0}) {
  if (least == most)
    return exactly(type, Bits(least));
  if (least < 0 || least > most || most > SignedBits(largestOf(type)))
    return withBits(type, mayBeOne, 0);
  Bits upToMost = Bits(most);
  for (unsigned shift = 1; shift < 64; shift *= 2)
    upToMost |= upToMost >> shift;
  return {least, most, mayBeOne & upToMost, 0};
}

ValueRange product(Scalar type, const ValueRange &a, const ValueRange &b) {
  if (a.isExact() && b.isExact())
    return exactly(type, Bits(a.least) * Bits(b.least));
  const auto lowestBit = [](const ValueRange &range) { return range.mayBeOne & -range.mayBeOne; };
  const Bits mayBeOne = -(lowestBit(a) * lowestBit(b));
  if (a.least < 0 || b.least < 0 || Bits(a.most) * Bits(b.most) > largestOf(type))
    return withBits(type, mayBeOne, 0);
  return between(type, a.least * b.least, a.most * b.most, mayBeOne);
}

ValueRange shifted(Operator op, Scalar type, const ValueRange &a, const ValueRange &count) {
  if (!count.isExact() || count.least >= widthOf(type))
    return a.mayBeOne == 0 ? a : anyValue(type);
  const auto shift = [&](Bits mask) {
    return op == Operator::ShiftLeft ? mask << count.least : Bits(SignedBits(mask) >> count.least);
  };
  return withBits(type, shift(a.mayBeOne), shift(a.mustBeOne));
}

ValueRange divided(Operator op, Scalar type, const ValueRange &a, const ValueRange &b) {
  if (a.isExact() && b.isExact() && b.least != 0)
    return exactly(type, Bits(op == Operator::Divide ? a.least / b.least : a.least % b.least));
  if (a.least < 0 || b.least <= 0)
    return anyValue(type);
  return op == Operator::Divide ? between(type, a.least / b.most, a.most / b.least)
                                : between(type, 0, std::min(a.most, b.most - 1));
}

/// An operator that must not overflow is read as the one that wraps, which agrees where it has a
/// value at all.
ValueRange combine(Operator op, Scalar type, const ValueRange &a, const ValueRange &b) {
  switch (op) {
  case Operator::BitAnd: return withBits(type, a.mayBeOne & b.mayBeOne, a.mustBeOne & b.mustBeOne);
  case Operator::BitOr: return withBits(type, a.mayBeOne | b.mayBeOne, a.mustBeOne | b.mustBeOne);
  case Operator::BitXor:
    return withBits(type, (a.mayBeOne & ~b.mustBeOne) | (b.mayBeOne & ~a.mustBeOne),
                    (a.mustBeOne & ~b.mayBeOne) | (b.mustBeOne & ~a.mayBeOne));
  case Operator::ShiftLeft:
  case Operator::ShiftRight: return shifted(op, type, a, b);
  case Operator::Multiply:
  case Operator::WrappingMultiply: return product(type, a, b);
  case Operator::Add:
  case Operator::WrappingAdd: return between(type, a.least + b.least, a.most + b.most);
  case Operator::Subtract:
  case Operator::WrappingSubtract: return between(type, a.least - b.most, a.most - b.least);
  default: return divided(op, type, a, b);
  }
}

ValueRange either(const ValueRange &a, const ValueRange &b) {
  return {std::min(a.least, b.least), std::max(a.most, b.most), a.mayBeOne | b.mayBeOne,
          a.mustBeOne & b.mustBeOne};
}

} // namespace

bool isWord(const Type &type) {
  return type.is(Scalar::Bool) || (type.isInteger() && widthOf(type.scalar) <= 64);
}

bool convertsWord(const Expr &expr) {
  return expr.kind == ExprKind::Cast && isWord(*expr.operand(0)->type) &&
         !expr.type->is(Scalar::Bool);
}

Scalar ValueRanges::scalarOf(const Type &type) const {
  if (type.is(Scalar::USize))
    return hasWideSizes_ ? Scalar::U64 : Scalar::U32;
  if (type.is(Scalar::ISize))
    return hasWideSizes_ ? Scalar::I64 : Scalar::I32;
  return type.scalar;
}

ValueRange ValueRanges::of(const Expr &expr, unsigned depth) const {
  const Scalar type = scalarOf(*expr.type);
  if (expr.kind == ExprKind::Integer)
    return exactly(type, expr.bits());
  if (expr.kind == ExprKind::Local && indexOf(expr.local) < locals_.size())
    return locals_[indexOf(expr.local)].value_or(anyValue(type));
  if (depth == deepestOperand || type == Scalar::Bool)
    return anyValue(type);

  const auto operand = [&](size_t i) { return of(*expr.operand(i), depth + 1); };
  switch (expr.kind) {
  case ExprKind::Binary: return combine(expr.op, type, operand(0), operand(1));
  case ExprKind::Conditional: return either(operand(1), operand(2));
  case ExprKind::Unary: {
    const ValueRange value = operand(0);
    return expr.op == Operator::BitNot ? withBits(type, ~value.mustBeOne, ~value.mayBeOne)
                                       : combine(Operator::Subtract, type, exactly(type, 0), value);
  }
  default: break;
  }
  if (!convertsWord(expr))
    return anyValue(type);
  const ValueRange first = operand(0);
  const bool keepsValue =
      first.least >= SignedBits(smallestOf(type)) && first.most <= SignedBits(largestOf(type));
  return keepsValue ? first : withBits(type, first.mayBeOne, first.mustBeOne);
}

void ValueRanges::learn(const Stmt &stmt, const Function &function) {
  const std::optional<LocalId> local = declaredLocal(stmt);
  if (!local)
    return;
  const Variable &variable = function[*local];
  if (variable.isMutable || variable.addressTaken || !isWord(*variable.type))
    return;
  locals_.resize(function.locals.size());
  std::optional<ValueRange> &range = locals_[indexOf(*local)];
  if (const auto *loop = stmt.dynCast<For>())
    range = between(scalarOf(*variable.type), of(*loop->from).least, of(*loop->to).most - 1);
  else if (const Expr *value = stmt.as<Declare>().value)
    range = of(*value);
}

void ValueRanges::forgetFrom(size_t local) { locals_.resize(std::min(local, locals_.size())); }

} // namespace kc::tidying
