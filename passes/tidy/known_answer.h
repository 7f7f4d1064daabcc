// Decides a comparison of integers from the form of its operands, as C compilers do before they
// warn of it. It knows nothing of the values of variables.
#pragma once

#include "ast/core/expr.h"

#include <optional>

namespace kc::tidying {

/// The value of `lhs op rhs` wherever it has one, if that is the same with sizes of 32 and of 64
/// bits. The operands are integers, and may still have effects.
std::optional<bool> knownAnswer(Operator op, const core::Expr &lhs, const core::Expr &rhs);

/// The value of `x op x`, for any `x` but a NaN.
constexpr bool holdsOfEquals(Operator op) {
  return op == Operator::Equal || op == Operator::LessEqual || op == Operator::GreaterEqual;
}

} // namespace kc::tidying
