// The operators of both trees.
#pragma once

#include <cstdint>
#include <string_view>

namespace kc {

enum class Operator : uint8_t {
  // These must not overflow, so a pass may assume that they do not.
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  WrappingAdd,
  WrappingSubtract,
  WrappingMultiply,
  BitAnd,
  BitOr,
  BitXor,
  /// Drops the high bits of an unsigned value; must not overflow a signed one.
  ShiftLeft,
  /// Arithmetic on a signed value.
  ShiftRight,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  // These evaluate their right side only when the left does not decide.
  And,
  Or,
  Implies,
  // Unary.
  Negate,
  Not,
  BitNot,
};

constexpr bool isArithmetic(Operator op) { return op <= Operator::Remainder; }
constexpr bool isShift(Operator op) {
  return op == Operator::ShiftLeft || op == Operator::ShiftRight;
}
constexpr bool isComparison(Operator op) {
  return op >= Operator::Equal && op <= Operator::GreaterEqual;
}
constexpr bool isShortCircuit(Operator op) {
  return op >= Operator::And && op <= Operator::Implies;
}

/// As `.ir` spells it.
constexpr std::string_view nameOf(Operator op) {
  constexpr std::string_view names[] = {"+",  "-",  "*",  "/",   "%",  "+%", "-%", "*%", "&",
                                        "|",  "^",  "<<", ">>",  "==", "!=", "<",  "<=", ">",
                                        ">=", "&&", "||", "==>", "-",  "!",  "~"};
  return names[static_cast<unsigned>(op)];
}

} // namespace kc
