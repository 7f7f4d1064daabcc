// Operators on scalars. A machine integer is its mathematical value, which the obligation not to
// overflow keeps in range.
#include "verify/symbolic/executor.h"

#include <fmt/format.h>

namespace kc::verify {

using namespace core;

Term Executor::wrapped(Term value, Scalar type) {
  const Interval range = Interval::of(type);
  if (path_.proves(terms_.within(value, range)))
    return value;
  const Term fromBottom = terms_.add(value, -*range.low);
  return terms_.add(terms_.modulo(fromBottom, terms_.number(Number::powerOfTwo(widthOf(type)))),
                    *range.low);
}

/// The result of an operator that must not overflow.
Term Executor::fitted(const Expr &expr, Term exact, Claims claims) {
  const Scalar type = expr.type->scalar;
  if (reading_.isFormula)
    return wrapped(exact, type);
  const Term fits = terms_.within(exact, Interval::of(type));
  if (type != Scalar::Checked && !fits->isTrue())
    claims.push_back({DiagnosticKind::Overflow, fits,
                      fmt::format("{} may overflow `{}`", quote(expr.range, "this operation"),
                                  kc::nameOf(type))});
  check(expr.range, std::move(claims));
  // A `cint` that overflows aborts.
  if (type == Scalar::Checked)
    path_.assume(fits);
  return exact;
}

Term Executor::unary(const Expr &expr) {
  const Term value = scalar(*expr.operand(0));
  const Scalar type = expr.type->scalar;
  if (isFloat(type))
    return terms_.bitwise(Op::BitXor, value, terms_.number(Number::powerOfTwo(widthOf(type) - 1)));
  if (expr.op == Operator::Negate)
    return fitted(expr, terms_.scale(value, -1));
  return terms_.subtract(terms_.number(isSigned(type) ? -1 : *Interval::of(type).high), value);
}

Term Executor::binary(const Expr &expr) {
  const Term a = scalar(*expr.operand(0));
  const Term b = scalar(*expr.operand(1));
  const Scalar type = expr.type->scalar;
  if (isFloat(type)) {
    constexpr Op operations[] = {Op::FloatAdd, Op::FloatSubtract, Op::FloatMultiply,
                                 Op::FloatDivide};
    return terms_.floating(operations[static_cast<size_t>(expr.op)], widthOf(type), {a, b});
  }
  const bool isBoolean = type == Scalar::Bool;
  switch (expr.op) {
  case Operator::Add: return fitted(expr, terms_.add(a, b));
  case Operator::Subtract: return fitted(expr, terms_.subtract(a, b));
  case Operator::Multiply: return fitted(expr, terms_.multiply(a, b));
  case Operator::WrappingAdd: return wrapped(terms_.add(a, b), type);
  case Operator::WrappingSubtract: return wrapped(terms_.subtract(a, b), type);
  case Operator::WrappingMultiply: return wrapped(terms_.multiply(a, b), type);
  case Operator::BitAnd: return isBoolean ? terms_.all({a, b}) : terms_.bitwise(Op::BitAnd, a, b);
  case Operator::BitOr: return isBoolean ? terms_.any({a, b}) : terms_.bitwise(Op::BitOr, a, b);
  case Operator::BitXor: return isBoolean ? terms_.differ(a, b) : terms_.bitwise(Op::BitXor, a, b);
  case Operator::ShiftLeft:
  case Operator::ShiftRight: return shift(expr, a, b);
  default: return divide(expr, a, b);
  }
}

Term Executor::divide(const Expr &expr, Term a, Term b) {
  const Scalar type = expr.type->scalar;
  Claims claims{{DiagnosticKind::Division, terms_.negation(terms_.isZero(b)),
                 quote(expr.range, "this operation") + " may divide by zero"}};
  // In C, the remainder is undefined too where the quotient overflows.
  if (isSigned(type) && type != Scalar::Int)
    claims.push_back({DiagnosticKind::Overflow,
                      terms_.any({terms_.less(terms_.number(*Interval::of(type).low), a),
                                  terms_.differ(b, terms_.number(-1))}),
                      fmt::format("{} may divide the least `{}` by -1",
                                  quote(expr.range, "this operation"), kc::nameOf(type))});
  check(expr.range, std::move(claims));
  const auto euclidean = [&](Term dividend) {
    return expr.op == Operator::Divide ? terms_.quotient(dividend, b) : terms_.modulo(dividend, b);
  };
  const Term isNatural = path_.decide(terms_.isNatural(a));
  const Term truncated =
      terms_.choice(isNatural, euclidean(a), terms_.scale(euclidean(terms_.scale(a, -1)), -1));
  if (!reading_.isFormula)
    return truncated;
  const Term byZero = path_.decide(terms_.isZero(b));
  return terms_.choice(byZero, byZero->isFalse() ? nullptr : unspecified(expr, a, b),
                       wrapped(truncated, type));
}

/// What an operator gives in a formula where the code would be at fault: some value of its type.
Term Executor::unspecified(const Expr &expr, Term a, Term b) {
  const Unknown *&results = unspecifiedResults_[{expr.op, expr.type->scalar}];
  if (!results)
    results = &terms_.declareTimeless(Interval::of(expr.type->scalar));
  return terms_.apply(*results, {a, b});
}

Term Executor::shift(const Expr &expr, Term value, Term count) {
  const Scalar type = expr.type->scalar;
  const int width = static_cast<int>(widthOf(type));
  const Term isProper = terms_.within(count, {0, width - 1});
  check(expr.range, {{DiagnosticKind::Overflow, isProper,
                      fmt::format("{} may shift by {} bits or more",
                                  quote(expr.range, "this operation"), width)}});
  const bool isLeft = expr.op == Operator::ShiftLeft;
  const Interval counts = path_.rangeOf(count);
  Term result = path_.proves(isProper) ? nullptr : unspecified(expr, value, count);
  for (int each = width - 1; each >= 0; --each) {
    if (!counts.contains(each))
      continue;
    const Number factor = Number::powerOfTwo(each);
    Term shifted =
        isLeft ? terms_.scale(value, factor) : terms_.quotient(value, terms_.number(factor));
    if (isLeft && !isSigned(type))
      shifted = wrapped(shifted, type);
    result =
        result ? terms_.choice(terms_.equal(count, terms_.number(each)), shifted, result) : shifted;
  }
  if (!result)
    return value;
  return isLeft && isSigned(type) ? fitted(expr, result) : result;
}

Term Executor::compareScalars(Operator op, const Type &type, Term a, Term b) {
  if (op == Operator::Greater || op == Operator::GreaterEqual)
    return compareScalars(op == Operator::Greater ? Operator::Less : Operator::LessEqual, type, b,
                          a);
  if (op == Operator::NotEqual)
    return terms_.negation(compareScalars(Operator::Equal, type, a, b));
  if (type.kind == TypeKind::Scalar && isFloat(type.scalar)) {
    const Term isEqual = terms_.floating(Op::FloatEqual, widthOf(type.scalar), {a, b});
    const Term isLess = terms_.floating(Op::FloatLess, widthOf(type.scalar), {a, b});
    return op == Operator::Equal  ? isEqual
           : op == Operator::Less ? isLess
                                  : terms_.any({isLess, isEqual});
  }
  if (op == Operator::Equal)
    return terms_.equal(a, b);
  if (a->isBoolean)
    return op == Operator::Less ? terms_.all({terms_.negation(a), b}) : terms_.implies(a, b);
  return op == Operator::Less ? terms_.less(a, b) : terms_.atMost(a, b);
}

Term Executor::convert(const Expr &expr, Term value) {
  Scalar from = expr.operand(0)->type->scalar;
  const Scalar to = expr.type->scalar;
  if (from == to)
    return value;
  if (to == Scalar::Bool)
    return compareScalars(Operator::NotEqual, *expr.operand(0)->type, value, terms_.number(0));
  if (from == Scalar::Bool) {
    value = terms_.choice(value, terms_.number(1), terms_.number(0));
    from = Scalar::U8;
  }
  if (isFloat(to))
    return terms_.floating(isFloat(from) ? Op::FloatResize : Op::FloatFromInteger, widthOf(to),
                           value);
  // A formula's implicit conversion claims nothing of a number that does not fit.
  if (expr.op == Operator::Equal) {
    const Term fits = terms_.within(value, Interval::of(to));
    return path_.proves(fits) ? value : terms_.choice(fits, value, unspecified(expr, value, value));
  }
  if (!isFloat(from))
    return to == Scalar::Checked ? fitted(expr, value) : wrapped(value, to);

  // Beyond these bounds, and for a NaN, truncation has no result at all.
  const auto bound = [&](const Number &limit) {
    return terms_.floating(Op::FloatFromInteger, widthOf(from), terms_.number(limit));
  };
  const Term isFinite = terms_.all(
      {terms_.floating(Op::FloatLess, widthOf(from), {bound(-Number::powerOfTwo(128)), value}),
       terms_.floating(Op::FloatLess, widthOf(from), {value, bound(Number::powerOfTwo(128))})});
  return fitted(expr, terms_.floating(Op::FloatTruncate, widthOf(from), value),
                {{DiagnosticKind::Overflow, isFinite,
                  fmt::format("{} may overflow `{}`", quote(expr.range, "this conversion"),
                              kc::nameOf(to))}});
}

} // namespace kc::verify
