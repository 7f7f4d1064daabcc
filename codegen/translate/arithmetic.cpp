// Numbers. C computes in `int` whatever is narrower, and leaves signed overflow undefined; the
// source does neither. kc.h checks the rest of what this relies on: that `int` has 32 bits, that a
// conversion to a signed type wraps, and that `>>` keeps a sign.
#include "ast/core/walk.h"
#include "codegen/translate/expressions.h"

#include <fmt/compile.h>

#include <cmath>

namespace kc::codegen {

using namespace core;

namespace {

bool isNarrow(const Type &type) { return type.isInteger() && widthOf(type.scalar) < 32; }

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
  const Scalar from = operand.type->scalar;
  const Scalar to = expr.type->scalar;
  const bool widens = operand.type->isInteger() && from <= Scalar::U32 && from < to &&
                      isUnsigned(to) && to != Scalar::U128;
  const bool computes = operand.kind == ExprKind::Binary || operand.kind == ExprKind::Unary ||
                        operand.kind == ExprKind::Conditional;
  return widens && !computes ? operand : expr;
}

/// The `a` of `~a`, or of what gcc rewrites to it.
const Expr *complemented(const Expr &expr) {
  if (!expr.type->isInteger() || widthOf(expr.type->scalar) > 32)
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

struct Interval {
  SignedBits least;
  SignedBits most;
};

/// What a C compiler can tell of a value from its type, through the casts that widen it.
Interval intervalOf(const Expr &expr) {
  if (expr.kind == ExprKind::Integer)
    return {SignedBits(expr.bits()), SignedBits(expr.bits())};
  const Scalar type = expr.type->scalar;
  const Interval whole{SignedBits(smallestOf(type)), SignedBits(largestOf(type))};
  if (expr.kind != ExprKind::Cast)
    return whole;
  const Type &from = *expr.operand(0)->type;
  if (!(from.isInteger() || from.is(Scalar::Bool)) || widthOf(from.scalar) > 32)
    return whole;
  const Interval inner = intervalOf(*expr.operand(0));
  return inner.least >= whole.least && inner.most <= whole.most ? inner : whole;
}

std::optional<bool> answerOf(Operator op, Interval lhs, Interval rhs) {
  const auto opposite = [](std::optional<bool> answer) {
    return answer ? std::optional(!*answer) : std::nullopt;
  };
  switch (op) {
  case Operator::Less:
    if (lhs.most < rhs.least || lhs.least >= rhs.most)
      return lhs.most < rhs.least;
    return std::nullopt;
  case Operator::Greater: return answerOf(Operator::Less, rhs, lhs);
  case Operator::GreaterEqual: return opposite(answerOf(Operator::Less, lhs, rhs));
  case Operator::LessEqual: return opposite(answerOf(Operator::Less, rhs, lhs));
  default:
    if (lhs.most < rhs.least || rhs.most < lhs.least)
      return op == Operator::NotEqual;
    return std::nullopt;
  }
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

const c::Infix &infixOf(Operator op) {
  using namespace c::infix;
  static constexpr const c::Infix *table[] = {
      &plus,     &minus,  &times,     &divide,  &c::infix::remainder, &plus,       &minus,
      &times,    &bitAnd, &bitOr,     &bitXor,  &shiftLeft,           &shiftRight, &equal,
      &notEqual, &less,   &lessEqual, &greater, &greaterEqual};
  return *table[static_cast<unsigned>(op)];
}

void appendInteger(llvm::SmallVectorImpl<char> &out, uint64_t magnitude, bool isUnsigned,
                   bool inHex) {
  char digits[24];
  char *end = inHex ? fmt::format_to(digits, FMT_COMPILE("0x{:02x}"), magnitude)
                    : fmt::format_to(digits, FMT_COMPILE("{}"), magnitude);
  if (isUnsigned && magnitude > INT32_MAX)
    *end++ = 'U';

  out.append(digits, end);
}

c::Expr Expressions::integer(const Expr &expr, bool typed) {
  const Scalar type = expr.type->scalar;
  const Bits bits = expr.bits();
  if (type == Scalar::Bool)
    return tree_.atom(bits != 0 ? "true" : "false");
  if (type == Scalar::U128)
    return wideInteger(bits, false);
  const bool isNegative = isSigned(type) && SignedBits(bits) < 0;
  if (isNegative && bits == smallestOf(type) && widthOf(type) >= 32)
    return tree_.atom(widthOf(type) == 32 ? "INT32_MIN" : "INT64_MIN");

  const auto magnitude = static_cast<uint64_t>(isNegative ? -bits : bits);
  llvm::SmallString<32> text;
  appendInteger(text, magnitude, isUnsigned(type), expr.alternateSpelling && !isNegative);
  // No suffix means `size_t` or `uint64_t` everywhere, but a number past 32 bits has 64 by itself.
  const bool isSize = type == Scalar::USize || type == Scalar::ISize;
  const bool hasOwnType = magnitude > UINT32_MAX && !isSize;
  const bool mayMislead = magnitude > INT32_MAX && type != Scalar::U64;
  if (typed && type == Scalar::U32 && text.back() != 'U')
    text += 'U';
  c::Expr literal = tree_.atom(tree_.save(text));
  if (widthOf(type) == 64 && !hasOwnType && (typed || mayMislead))
    literal = cast(type, literal);
  return isNegative ? tree_.prefix("-", literal) : literal;
}

c::Expr Expressions::wideInteger(Bits bits, bool isStatic) {
  const auto half = [&](Bits part) {
    const auto word = static_cast<uint64_t>(part);
    llvm::SmallString<32> text;
    appendInteger(text, word, true, word > UINT16_MAX);
    return tree_.atom(tree_.save(text));
  };
  if (bits >> 64 == 0 && !isStatic)
    return work_.call(Helper::Wide, "kc_u128_from", half(bits));
  return work_.call(Helper::Wide, isStatic ? "KC_U128" : "kc_u128_make",
                    {half(bits >> 64), half(bits)});
}

c::Expr Expressions::real(const Expr &expr) {
  const bool isSingle = expr.type->is(Scalar::F32);
  const double magnitude = std::fabs(expr.real);
  c::Expr literal = nullptr;
  if (std::isfinite(magnitude)) {
    std::string text =
        isSingle ? fmt::format("{}", static_cast<float>(magnitude)) : fmt::format("{}", magnitude);
    if (text.find_first_of(".e") == std::string::npos)
      text += ".0";
    literal = tree_.atom(tree_.join({text, isSingle ? "f" : ""}));
  } else {
    work_.needs.add(Helper::Float);
    literal = cast(expr.type->scalar, tree_.atom(std::isnan(magnitude) ? "KC_NAN" : "KC_INFINITY"));
  }
  return std::signbit(expr.real) && !std::isnan(magnitude) ? tree_.prefix("-", literal) : literal;
}

c::Expr Expressions::cast(Scalar type, c::Expr operand) {
  return tree_.prefix(tree_.join({"(", work_.types.nameOf(type), ")"}), operand);
}

c::Expr Expressions::numberCast(const Expr &expr) {
  const Expr &operand = *expr.operand(0);
  const Scalar from = operand.type->scalar;
  const Scalar to = expr.type->scalar;
  if (to == Scalar::Int)
    return number(operand);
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
  return cast(to, promoted(operand));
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

c::Expr Expressions::index(const Expr &expr) { return number(withoutWidening(expr)); }

c::Expr Expressions::size(const Expr &expr) {
  const Scalar type = expr.type->scalar;
  const bool converts = expr.kind == ExprKind::Integer || type == Scalar::USize ||
                        (isUnsigned(type) && widthOf(type) <= 32);
  return converts && type != Scalar::U128 ? converted(expr) : cast(Scalar::USize, number(expr));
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
    return work_.call(Helper::Host, "kc_checked",
                      tree_.prefix("-", cast(Scalar::I64, value(operand))));
  if (!isNarrow(*expr.type))
    return tree_.prefix(flips ? "~" : "-", value(operand));
  return cast(expr.type->scalar, tree_.prefix(flips ? "~" : "-", promoted(operand)));
}

c::Expr Expressions::binary(const Expr &expr) {
  if (isComparison(expr.op))
    return numberComparison(expr);
  if (needsWideCalls(*expr.type))
    return wideOperation(expr);
  const Scalar type = expr.type->scalar;
  const Expr &lhs = *expr.operand(0);
  const Expr &rhs = *expr.operand(1);
  if (type == Scalar::Checked && isArithmetic(expr.op)) {
    const c::Expr wide = cast(Scalar::I64, converted(lhs));
    return work_.call(Helper::Host, "kc_checked",
                      tree_.infix(infixOf(expr.op), wide, converted(rhs)));
  }
  const bool changesType =
      isNarrow(*expr.type) || type == Scalar::Bool || goesThroughUnsigned(expr.op, type);
  return changesType ? cast(type, operation(expr)) : operation(expr);
}

c::Expr Expressions::asUnsigned(const Expr &operand, Scalar type) {
  // A chain of wrapping operations stays unsigned throughout.
  const bool isUnsignedAlready = operand.kind == ExprKind::Binary && widthOf(type) >= 32 &&
                                 goesThroughUnsigned(operand.op, type);
  return isUnsignedAlready ? operation(operand) : cast(unsignedFor(type), promoted(operand));
}

/// gcc looks through the casts in `a + (uint32_t)narrow`, and warns that the sign may change. Null
/// unless the 32-bit operand is such a number.
c::Expr Expressions::signExtended(const Expr &operand) {
  const Expr *narrow = &operand;
  while (narrow->kind == ExprKind::Cast && narrow->type->isInteger() && !isNarrow(*narrow->type))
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
  c::Expr right = !shifts && (isRetyped || type == Scalar::U32) ? signExtended(rhs) : nullptr;
  const bool isPlain = shifts || (rhs.kind == ExprKind::Integer && rhs.bits() <= INT32_MAX);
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
  if (inner && (isWidened || (isNarrow(*operand.type) && isUnsigned(type)))) {
    const llvm::StringRef name = tree_.join({"kc_not", std::to_string(widthOf(type))});
    if (isUnsigned(type))
      return tree_.call(name, converted(*inner));
    const Scalar bits = type == Scalar::I8    ? Scalar::U8
                        : type == Scalar::I16 ? Scalar::U16
                                              : Scalar::U32;
    return cast(type, tree_.call(name, cast(bits, promoted(*inner))));
  }
  const auto isPlainInteger = [](const Type &of) {
    return of.isInteger() && widthOf(of.scalar) <= 64;
  };
  if (operand.kind == ExprKind::Cast && isPlainInteger(*operand.type) &&
      isPlainInteger(*operand.operand(0)->type))
    return cast(type, compared(*operand.operand(0), true));
  if (operand.kind != ExprKind::Conditional || !isNarrow(*operand.type) ||
      isPreprocessorCondition(*operand.operand(0)))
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
  if (!isFloat(lhs.type->scalar)) {
    if (sameExpr(&lhs, &rhs) && !containsCall(&lhs))
      return decided(left, expr.op == Operator::Equal || expr.op == Operator::LessEqual ||
                               expr.op == Operator::GreaterEqual);
    if (lhs.kind == ExprKind::Integer || rhs.kind == ExprKind::Integer)
      if (const std::optional<bool> answer = answerOf(expr.op, intervalOf(lhs), intervalOf(rhs)))
        return decided(lhs.kind == ExprKind::Integer ? right : left, *answer);
  }
  return tree_.infix(infixOf(expr.op), left, right);
}

c::Expr Expressions::comparison(Operator op, c::Expr lhs, const Expr &rhs) {
  if (rhs.type->is(Scalar::U128))
    return wideComparison(op, lhs, value(rhs));
  if (op == Operator::Less && rhs.isInteger(smallestOf(rhs.type->scalar)))
    return decided(lhs, false);
  return tree_.infix(infixOf(op), lhs, compared(rhs, false));
}

c::Expr Expressions::increment(c::Expr place, const Type &type) {
  if (!needsWideCalls(type))
    return tree_.suffix(place, "++");
  return tree_.assign(place,
                      work_.call(Helper::Wide, "kc_u128_add", {place, wideInteger(1, false)}));
}

c::Expr Expressions::assignment(const Expr &place, const Expr &assigned) {
  const c::Expr left = value(place);
  const Type &type = *place.type;
  const Operator op = assigned.op;
  const bool updates = assigned.kind == ExprKind::Binary && type.isInteger() &&
                       (isNarrow(type) ? isBitwise(op) : !needsWideCalls(type)) &&
                       !type.is(Scalar::Checked) && !goesThroughUnsigned(op, type.scalar) &&
                       sameExpr(&place, assigned.operand(0)) && !containsCall(&place);
  if (!updates)
    return tree_.assign(left, converted(assigned));
  const c::Infix &symbol = infixOf(op);
  const Expr &operand = *assigned.operand(1);
  if (operand.isInteger(1) && symbol.precedence == c::Precedence::Sum)
    return tree_.suffix(left, symbol.text == c::infix::plus.text ? "++" : "--");
  const c::Expr extended = type.is(Scalar::U32) ? signExtended(operand) : nullptr;
  return tree_.compoundAssign(symbol, left, extended ? extended : converted(operand));
}

} // namespace kc::codegen
