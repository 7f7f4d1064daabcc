// Machine arithmetic and comparisons on terms. A result is exact only where it cannot wrap on any
// target; otherwise it is a bounded atom, or unknown.
#pragma once

#include "passes/facts/walk/walk.h"

namespace kc::facts {

class Arithmetic {
public:
  explicit Arithmetic(Walk &walk) : walk_(walk), algebra_(walk.algebra) {}

  Term binary(Operator op, const core::Type &type, Term a, Term b);
  Term cast(Term value, const core::Type &to);

  /// Each gives a `bool`.
  Value compare(Operator op, Term a, Term b);
  Value negation(const Value &condition);
  Value conjunction(const Value &a, const Value &b);
  Value test(const Test &test);

private:
  /// `isNotNegative` speaks of `exact`, and only where the type is unsigned.
  Term wrapped(Term exact, const core::Type &type, bool isNotNegative);
  bool isBelowValueOf(Term exact, const core::Type &type);
  Term divide(Operator op, const core::Type &type, Term a, Term b);
  Term shiftRight(const core::Type &type, Term a, Term count);
  Term mask(const core::Type &type, Term a, Term b);
  Value nonNegative(Term term);

  Walk &walk_;
  Algebra &algebra_;
};

} // namespace kc::facts
