// How tightly each form of expression binds, for the parser and the printer.
#pragma once

#include "ast/common/operator.h"

namespace kc::ir {

enum class Precedence : uint8_t {
  Block,
  Statement,
  Implies,
  Or,
  And,
  Comparison,
  BitOr,
  BitXor,
  BitAnd,
  Shift,
  Sum,
  Product,
  Cast,
  Prefix,
  Postfix,
};

constexpr Precedence precedenceOf(Operator op) {
  using enum Operator;
  switch (op) {
  case Implies: return Precedence::Implies;
  case Or: return Precedence::Or;
  case And: return Precedence::And;
  case BitOr: return Precedence::BitOr;
  case BitXor: return Precedence::BitXor;
  case BitAnd: return Precedence::BitAnd;
  case ShiftLeft:
  case ShiftRight: return Precedence::Shift;
  case Add:
  case Subtract:
  case WrappingAdd:
  case WrappingSubtract: return Precedence::Sum;
  case Multiply:
  case Divide:
  case Remainder:
  case WrappingMultiply: return Precedence::Product;
  default: return isComparison(op) ? Precedence::Comparison : Precedence::Prefix;
  }
}

} // namespace kc::ir
