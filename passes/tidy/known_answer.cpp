#include "passes/tidy/known_answer.h"

#include "passes/eval/arithmetic.h"
#include "passes/tidy/value_ranges.h"

namespace kc::tidying {

using namespace core;

namespace {

/// A signed number that is widened to an unsigned one skips the middle of the range.
bool skips(const Expr &expr, Bits value, const ValueRanges &ranges) {
  if (!convertsWord(expr))
    return false;
  const Scalar from = ranges.scalarOf(*expr.operand(0)->type);
  const Scalar to = ranges.scalarOf(*expr.type);
  const Bits source = wrapTo(from, value);
  return widthOf(from) <= widthOf(to) &&
         (wrapTo(to, source) != value || skips(*expr.operand(0), source, ranges));
}

std::optional<bool> answerOn(const ValueRanges &ranges, Operator op, const Expr &lhs,
                             const Expr &rhs) {
  const ValueRange left = ranges.of(lhs);
  const ValueRange right = ranges.of(rhs);
  const auto holds = [&](SignedBits a, SignedBits b) {
    return eval::compareIntegers(op, Scalar::Int, Bits(a), Bits(b));
  };
  if (op != Operator::Equal && op != Operator::NotEqual) {
    const bool atOneEnd = holds(left.least, right.most);
    return atOneEnd == holds(left.most, right.least) ? std::optional(atOneEnd) : std::nullopt;
  }
  if (left.isExact() && right.isExact())
    return holds(left.least, right.least);
  const auto neverEquals = [&](const Expr &expr, const ValueRange &own, const ValueRange &other) {
    return own.most < other.least || (own.mustBeOne & ~other.mayBeOne) != 0 ||
           (other.isExact() && skips(expr, Bits(other.least), ranges));
  };
  if (neverEquals(lhs, left, right) || neverEquals(rhs, right, left))
    return op == Operator::NotEqual;
  return std::nullopt;
}

} // namespace

std::optional<bool> knownAnswer(Operator op, const Expr &lhs, const Expr &rhs) {
  if (!isWord(*lhs.type))
    return std::nullopt;
  const std::optional<bool> answer = answerOn(ValueRanges(true), op, lhs, rhs);
  return answer && answer == answerOn(ValueRanges(false), op, lhs, rhs) ? answer : std::nullopt;
}

} // namespace kc::tidying
