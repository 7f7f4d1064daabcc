#include "passes/tidy/known_answer.h"

#include "passes/eval/arithmetic.h"

namespace kc::tidying {

using namespace core;

namespace {

/// What holds of every value of an expression. The masks are in the form of wrapTo.
struct Known {
  SignedBits least, most;
  Bits mayBeOne, mustBeOne;

  static Known ofBits(Scalar type, Bits mayBeOne, Bits mustBeOne) {
    mayBeOne = wrapTo(type, mayBeOne);
    mustBeOne = wrapTo(type, mustBeOne);
    // Each bit adds to the value, but for the sign.
    const Bits unknownSign = smallestOf(type) & mayBeOne & ~mustBeOne;
    return {SignedBits(mustBeOne | unknownSign), SignedBits(mayBeOne & ~unknownSign), mayBeOne,
            mustBeOne};
  }
  static Known exactly(Scalar type, Bits value) { return ofBits(type, value, value); }
  static Known any(Scalar type) { return ofBits(type, ~Bits{0}, 0); }

  bool isExact() const { return least == most; }
  /// Its lowest bit that may be set. 0 if there is none.
  Bits step() const { return mayBeOne & -mayBeOne; }
};

bool isWord(const Type &type) {
  return type.is(Scalar::Bool) || (type.isInteger() && widthOf(type.scalar) <= 64);
}

bool convertsWord(const Expr &expr) {
  return expr.kind == ExprKind::Cast && isWord(*expr.operand(0)->type) &&
         !expr.type->is(Scalar::Bool);
}

/// Reads expressions as one target computes them.
class FormReader {
public:
  explicit FormReader(bool hasWideSizes) : hasWideSizes_(hasWideSizes) {}

  std::optional<bool> compare(Operator op, const Expr &lhs, const Expr &rhs) const {
    const Known left = read(lhs, 0);
    const Known right = read(rhs, 0);
    const auto holds = [&](SignedBits a, SignedBits b) {
      return eval::compareIntegers(op, Scalar::Int, Bits(a), Bits(b));
    };
    if (op != Operator::Equal && op != Operator::NotEqual) {
      const bool atOneEnd = holds(left.least, right.most);
      return atOneEnd == holds(left.most, right.least) ? std::optional(atOneEnd) : std::nullopt;
    }
    if (left.isExact() && right.isExact())
      return holds(left.least, right.least);
    if (neverEquals(lhs, left, right) || neverEquals(rhs, right, left))
      return op == Operator::NotEqual;
    return std::nullopt;
  }

private:
  /// Bounds the work on each comparison.
  static constexpr unsigned deepest = 8;

  Scalar typeOf(const Expr &expr) const {
    if (expr.type->is(Scalar::USize))
      return hasWideSizes_ ? Scalar::U64 : Scalar::U32;
    if (expr.type->is(Scalar::ISize))
      return hasWideSizes_ ? Scalar::I64 : Scalar::I32;
    return expr.type->scalar;
  }

  bool neverEquals(const Expr &expr, const Known &own, const Known &other) const {
    return own.most < other.least || (own.mustBeOne & ~other.mayBeOne) != 0 ||
           (other.isExact() && skips(expr, Bits(other.least)));
  }

  /// A signed number that is widened to an unsigned one skips the middle of the range.
  bool skips(const Expr &expr, Bits value) const {
    if (!convertsWord(expr) || widthOf(typeOf(*expr.operand(0))) > widthOf(typeOf(expr)))
      return false;
    const Bits source = wrapTo(typeOf(*expr.operand(0)), value);
    return wrapTo(typeOf(expr), source) != value || skips(*expr.operand(0), source);
  }

  Known read(const Expr &expr, unsigned depth) const {
    const Scalar type = typeOf(expr);
    if (expr.kind == ExprKind::Integer)
      return Known::exactly(type, expr.bits());
    const bool computes =
        (expr.kind == ExprKind::Unary || expr.kind == ExprKind::Binary) && type != Scalar::Bool;
    if (depth == deepest || !(computes || convertsWord(expr)))
      return Known::any(type);

    const Known first = read(*expr.operand(0), depth + 1);
    if (expr.kind == ExprKind::Binary)
      return combine(expr.op, type, first, read(*expr.operand(1), depth + 1));
    if (expr.kind == ExprKind::Unary)
      return expr.op == Operator::BitNot
                 ? Known::ofBits(type, ~first.mustBeOne, ~first.mayBeOne)
                 : combine(Operator::Subtract, type, Known::exactly(type, 0), first);
    const bool keepsValue =
        first.least >= SignedBits(smallestOf(type)) && first.most <= SignedBits(largestOf(type));
    return keepsValue ? first : Known::ofBits(type, first.mayBeOne, first.mustBeOne);
  }

  /// An operator that must not overflow is read as the one that wraps, which agrees where it has a
  /// value at all.
  static Known combine(Operator op, Scalar type, const Known &a, const Known &b) {
    const bool areExact = a.isExact() && b.isExact();
    switch (op) {
    case Operator::BitAnd:
      return Known::ofBits(type, a.mayBeOne & b.mayBeOne, a.mustBeOne & b.mustBeOne);
    case Operator::BitOr:
      return Known::ofBits(type, a.mayBeOne | b.mayBeOne, a.mustBeOne | b.mustBeOne);
    case Operator::BitXor:
      return Known::ofBits(type, (a.mayBeOne & ~b.mustBeOne) | (b.mayBeOne & ~a.mustBeOne),
                           (a.mustBeOne & ~b.mayBeOne) | (b.mustBeOne & ~a.mayBeOne));
    case Operator::ShiftLeft:
    case Operator::ShiftRight: {
      if (!b.isExact() || b.least >= widthOf(type))
        return a.mayBeOne == 0 ? a : Known::any(type);
      const auto shifted = [&](Bits mask) {
        return op == Operator::ShiftLeft ? mask << b.least : Bits(SignedBits(mask) >> b.least);
      };
      return Known::ofBits(type, shifted(a.mayBeOne), shifted(a.mustBeOne));
    }
    case Operator::Multiply:
    case Operator::WrappingMultiply:
      return areExact ? Known::exactly(type, a.mustBeOne * b.mustBeOne)
                      : Known::ofBits(type, -(a.step() * b.step()), 0);
    case Operator::Add:
    case Operator::WrappingAdd:
      return areExact ? Known::exactly(type, a.mustBeOne + b.mustBeOne) : Known::any(type);
    case Operator::Subtract:
    case Operator::WrappingSubtract:
      return areExact ? Known::exactly(type, a.mustBeOne - b.mustBeOne) : Known::any(type);
    default:
      if (!areExact || b.least == 0)
        return Known::any(type);
      return Known::exactly(type,
                            Bits(op == Operator::Divide ? a.least / b.least : a.least % b.least));
    }
  }

  bool hasWideSizes_;
};

} // namespace

std::optional<bool> knownAnswer(Operator op, const Expr &lhs, const Expr &rhs) {
  if (!isWord(*lhs.type))
    return std::nullopt;
  const std::optional<bool> answer = FormReader(true).compare(op, lhs, rhs);
  return answer && answer == FormReader(false).compare(op, lhs, rhs) ? answer : std::nullopt;
}

} // namespace kc::tidying
