// What each operation gives, on numbers and on intervals.
#include "verify/logic/term.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

#include <algorithm>

namespace kc::verify {
namespace {

using llvm::APFloat;

const llvm::fltSemantics &formatOf(unsigned width) {
  return width == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

Number computeFloat(Op op, unsigned width, llvm::ArrayRef<Number> arguments) {
  constexpr auto nearest = APFloat::rmNearestTiesToEven;
  const unsigned given = op == Op::FloatResize ? 96 - width : width;
  APFloat a(formatOf(given), arguments.front().extendedTo(given));
  const APFloat b(formatOf(given), arguments.back().extendedTo(given));
  bool flag = false;
  switch (op) {
  case Op::FloatAdd: a.add(b, nearest); break;
  case Op::FloatSubtract: a.subtract(b, nearest); break;
  case Op::FloatMultiply: a.multiply(b, nearest); break;
  case Op::FloatDivide: a.divide(b, nearest); break;
  case Op::FloatLess: return a.compare(b) == APFloat::cmpLessThan ? 1 : 0;
  case Op::FloatEqual: return a.compare(b) == APFloat::cmpEqual ? 1 : 0;
  case Op::FloatResize: a.convert(formatOf(width), nearest, &flag); break;
  case Op::FloatFromInteger:
    a.convertFromAPInt(arguments[0].extendedTo(truncatedWidth), true, nearest);
    break;
  default: {
    llvm::APSInt whole(truncatedWidth, /*isUnsigned=*/false);
    a.convertToInteger(whole, APFloat::rmTowardZero, &flag);
    return Number(whole);
  }
  }
  return Number(a.bitcastToAPInt().zext(width + 1));
}

Interval ofWidth(unsigned width) {
  const Number half = Number::powerOfTwo(width - 1);
  return {-half, half - 1};
}

Interval quotientRange(const Interval &a, const Interval &b) {
  // On a path that cannot be taken, an interval may end before it starts.
  if (a.isBounded() && b.isBounded() && b.atLeast(1) && *b.high >= 1)
    return {std::min(*a.low / *b.low, *a.low / *b.high),
            std::max(*a.high / *b.low, *a.high / *b.high)};
  return a.atLeast(0) && b.atLeast(0) ? Interval{0, a.high} : a.hull(a.scaled(-1));
}

Interval moduloRange(const Interval &a, const Interval &b) {
  Interval range{0, b.hull(b.scaled(-1)).high};
  if (range.high)
    range.high = std::max(*range.high - 1, Number());
  if (a.atLeast(0))
    range = range.intersection({0, a.high});
  return b.contains(0) ? range.hull(a) : range;
}

Interval bitwiseRange(Op op, const Interval &a, const Interval &b) {
  const Interval both = a.hull(b);
  Interval range = both.isBounded() ? ofWidth(both.width()) : Interval{};
  if (both.atLeast(0))
    range.low = 0;
  for (const Interval &operand : {a, b})
    if (op == Op::BitAnd && operand.atLeast(0))
      range = range.intersection({0, operand.high});
  return range;
}

} // namespace

Number compute(const Node &node, llvm::ArrayRef<Number> arguments) {
  const Number &a = arguments.front();
  const Number &b = arguments.back();
  switch (node.op) {
  case Op::Sum: {
    Number total = node.number;
    for (size_t i = 0; i < arguments.size(); ++i)
      total = total + node.coefficients[i] * arguments[i];
    return total;
  }
  case Op::Product: return a * b;
  case Op::Quotient: return b == 0 ? 0 : a / b;
  case Op::Modulo: return b == 0 ? a : a % b;
  case Op::BitAnd: return a & b;
  case Op::BitOr: return a | b;
  case Op::BitXor: return a ^ b;
  case Op::Not:
  case Op::IsZero: return a == 0 ? 1 : 0;
  case Op::AtMostZero: return a <= 0 ? 1 : 0;
  default: return computeFloat(node.op, static_cast<unsigned>(node.number.bits()), arguments);
  }
}

Interval rangeFrom(const Node &node, llvm::function_ref<Interval(Term)> rangeOf) {
  switch (node.op) {
  case Op::Constant: return {node.number, node.number};
  case Op::Apply: return node.unknown->range;
  case Op::Sum: {
    Interval total{node.number, node.number};
    for (size_t i = 0; i < node.arguments.size(); ++i)
      total = total + rangeOf(node[i]).scaled(node.coefficients[i]);
    return total;
  }
  case Op::Product: return rangeOf(node[0]) * rangeOf(node[1]);
  case Op::Quotient: return quotientRange(rangeOf(node[0]), rangeOf(node[1]));
  case Op::Modulo: return moduloRange(rangeOf(node[0]), rangeOf(node[1]));
  case Op::BitAnd:
  case Op::BitOr:
  case Op::BitXor: return bitwiseRange(node.op, rangeOf(node[0]), rangeOf(node[1]));
  case Op::Choice: return rangeOf(node[1]).hull(rangeOf(node[2]));
  case Op::FloatTruncate: return ofWidth(truncatedWidth);
  default: return Interval::of(node.number == 32 ? Scalar::F32 : Scalar::F64);
  }
}

} // namespace kc::verify
