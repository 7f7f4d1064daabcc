#include "passes/eval/arithmetic.h"

#include <fmt/format.h>

#include <cmath>

namespace kc::eval {
namespace {

[[noreturn]] void overflow(Scalar type, Range range) {
  if (type == Scalar::Int)
    throw Fault::undecided(range, "an integer in a formula needs more than 128 bits");
  if (type == Scalar::Checked)
    throw Fault::abort(range, "the result does not fit `cint`");
  throw Fault::error(DiagnosticKind::Overflow, range,
                     fmt::format("the result does not fit `{}`", nameOf(type)));
}

template <typename Number>
bool compare(Operator op, Number lhs, Number rhs) {
  switch (op) {
  case Operator::Equal: return lhs == rhs;
  case Operator::NotEqual: return lhs != rhs;
  case Operator::Less: return lhs < rhs;
  case Operator::LessEqual: return lhs <= rhs;
  case Operator::Greater: return lhs > rhs;
  default: return lhs >= rhs;
  }
}

/// Clang's built-in for this needs a library routine that libgcc lacks.
bool multiplyOverflows(SignedBits lhs, SignedBits rhs, SignedBits &result) {
  const auto magnitude = [](SignedBits v) { return v < 0 ? -static_cast<Bits>(v) : Bits(v); };
  Bits product = 0;
  const bool overflows = __builtin_mul_overflow(magnitude(lhs), magnitude(rhs), &product);
  result = static_cast<SignedBits>((lhs < 0) != (rhs < 0) ? -product : product);
  return overflows || product > largestOf(Scalar::Int);
}

bool multiplyOverflows(Bits lhs, Bits rhs, Bits &result) {
  return __builtin_mul_overflow(lhs, rhs, &result);
}

template <typename Number>
Bits exactly(Operator op, Scalar type, Number lhs, Number rhs, Range range) {
  Number result = 0;
  bool overflows = false;
  if (op == Operator::Add) {
    overflows = __builtin_add_overflow(lhs, rhs, &result);
  } else if (op == Operator::Subtract) {
    overflows = __builtin_sub_overflow(lhs, rhs, &result);
  } else if (op == Operator::Multiply) {
    overflows = multiplyOverflows(lhs, rhs, result);
  } else if (rhs == 0) {
    throw Fault::error(DiagnosticKind::Division, range, "the divisor is zero");
  } else {
    // C leaves the remainder undefined wherever the quotient overflows. A `cint` is computed in 64
    // bits, so only its result must fit.
    overflows = isSigned(type) && type != Scalar::Checked && Bits(lhs) == smallestOf(type) &&
                Bits(rhs) == ~Bits{0};
    if (!overflows)
      result = op == Operator::Divide ? lhs / rhs : lhs % rhs;
  }
  if (overflows || wrapTo(type, Bits(result)) != Bits(result))
    overflow(type, range);
  return Bits(result);
}

Bits shift(Operator op, Scalar type, Bits value, Bits count, Range range) {
  if (count >= widthOf(type))
    throw Fault::error(DiagnosticKind::Overflow, range,
                       fmt::format("the shift count is {}, and `{}` has {} bits", count,
                                   nameOf(type), widthOf(type)));
  const auto places = static_cast<unsigned>(count);
  if (op == Operator::ShiftRight)
    return isSigned(type) ? Bits(SignedBits(value) >> places) : value >> places;
  const Bits shifted = wrapTo(type, value << places);
  if (isSigned(type) && Bits(SignedBits(shifted) >> places) != value)
    overflow(type, range);
  return shifted;
}

Bits applyToIntegers(Operator op, Scalar type, Bits lhs, Bits rhs, Range range) {
  switch (op) {
  case Operator::WrappingAdd: return wrapTo(type, lhs + rhs);
  case Operator::WrappingSubtract: return wrapTo(type, lhs - rhs);
  case Operator::WrappingMultiply: return wrapTo(type, lhs * rhs);
  case Operator::BitAnd: return lhs & rhs;
  case Operator::BitOr: return lhs | rhs;
  case Operator::BitXor: return lhs ^ rhs;
  case Operator::ShiftLeft:
  case Operator::ShiftRight: return shift(op, type, lhs, rhs, range);
  default:
    return isSigned(type) ? exactly(op, type, SignedBits(lhs), SignedBits(rhs), range)
                          : exactly(op, type, lhs, rhs, range);
  }
}

template <typename Real>
double applyToFloats(Operator op, Real lhs, Real rhs) {
  switch (op) {
  case Operator::Add: return lhs + rhs;
  case Operator::Subtract: return lhs - rhs;
  case Operator::Multiply: return lhs * rhs;
  case Operator::Divide: return lhs / rhs;
  default: return std::fmod(lhs, rhs);
  }
}

template <typename Number>
Value toFloat(Number number, Scalar to) {
  return Value::ofFloat(to == Scalar::F32 ? static_cast<float>(number)
                                          : static_cast<double>(number));
}

Bits truncate(double real, Scalar to, Range range) {
  const double whole = std::trunc(real);
  const double above = std::ldexp(1.0, static_cast<int>(widthOf(to)) - (isSigned(to) ? 1 : 0));
  const bool fits = whole >= (isSigned(to) ? -above : 0) && whole < above;
  if (!fits)
    overflow(to, range);
  return isSigned(to) ? Bits(static_cast<SignedBits>(whole)) : static_cast<Bits>(whole);
}

} // namespace

bool compareIntegers(Operator op, Scalar type, Bits lhs, Bits rhs) {
  return isSigned(type) ? compare(op, SignedBits(lhs), SignedBits(rhs)) : compare(op, lhs, rhs);
}

Value applyBinary(Operator op, Scalar type, const Value &lhs, const Value &rhs, Range range) {
  if (isComparison(op)) {
    const bool holds = isFloat(type) ? compare(op, lhs.real, rhs.real)
                                     : compareIntegers(op, type, lhs.bits, rhs.bits);
    return Value::ofInteger(holds ? 1 : 0);
  }
  if (type == Scalar::F32)
    return Value::ofFloat(
        applyToFloats(op, static_cast<float>(lhs.real), static_cast<float>(rhs.real)));
  if (type == Scalar::F64)
    return Value::ofFloat(applyToFloats(op, lhs.real, rhs.real));
  Value result = Value::ofInteger(applyToIntegers(op, type, lhs.bits, rhs.bits, range));
  // Masks and words that are made from hexadecimal ones read best in hexadecimal too.
  result.hexadecimal =
      isUnsigned(type) && !isArithmetic(op) && (lhs.hexadecimal || rhs.hexadecimal);
  return result;
}

Value applyUnary(Operator op, Scalar type, const Value &operand, Range range) {
  if (isFloat(type))
    return Value::ofFloat(-operand.real);
  if (op == Operator::Negate)
    return applyBinary(Operator::Subtract, type, Value::ofInteger(0), operand, range);
  Value result = Value::ofInteger(wrapTo(type, ~operand.bits));
  result.hexadecimal = isUnsigned(type);
  return result;
}

Value convert(const Value &operand, Scalar from, Scalar to, Range range) {
  if (to == Scalar::Bool)
    return Value::ofInteger((isFloat(from) ? operand.real != 0 : operand.bits != 0) ? 1 : 0);
  if (isFloat(from))
    return isFloat(to) ? toFloat(operand.real, to)
                       : Value::ofInteger(truncate(operand.real, to, range));
  if (isFloat(to))
    return isSigned(from) ? toFloat(SignedBits(operand.bits), to) : toFloat(operand.bits, to);
  Value result = Value::ofInteger(wrapTo(to, operand.bits));
  const bool changed = result.bits != operand.bits ||
                       (from == Scalar::U128 && operand.bits > largestOf(Scalar::Int));
  if (changed && (to == Scalar::Int || to == Scalar::Checked))
    overflow(to, range);
  result.hexadecimal = operand.hexadecimal && isUnsigned(to);
  return result;
}

bool fitsEveryTarget(Scalar type, Bits value) {
  if (type == Scalar::USize)
    return wrapTo(Scalar::U32, value) == value;
  return type != Scalar::ISize || wrapTo(Scalar::I32, value) == value;
}

} // namespace kc::eval
