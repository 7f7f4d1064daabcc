// What the operators and casts do to scalars. Each throws a Fault where the language has no result.
#pragma once

#include "passes/eval/fault.h"
#include "passes/eval/value.h"

namespace kc::eval {

/// `op` is a comparison.
bool compareIntegers(Operator op, Scalar type, Bits lhs, Bits rhs);

/// `op` does not short-circuit, and the operands are numbers of type `type`.
Value applyBinary(Operator op, Scalar type, const Value &lhs, const Value &rhs, Range range);
Value applyUnary(Operator op, Scalar type, const Value &operand, Range range);
Value convert(const Value &operand, Scalar from, Scalar to, Range range);

/// False for a `usize` or `isize` that a 32-bit target cannot hold.
bool fitsEveryTarget(Scalar type, Bits value);

} // namespace kc::eval
