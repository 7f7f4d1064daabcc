// One form for each way to spell a binary operation. The transformations match this form, so that
// `n > i` is optimised like `i < n`, while a loop that gains nothing stays as it is written.
#pragma once

#include "ast/core/expr.h"

#include <optional>

namespace kc::optimisation {

/// `>` and `>=` are turned round, a commutative operator has any literal on its right, and a
/// wrapping operator is given as the plain one. The operands must have no effects.
struct Canonical {
  Operator op;
  core::Expr *lhs;
  core::Expr *rhs;
  bool wraps;
};

/// Nothing unless it is a Binary.
std::optional<Canonical> canonical(const core::Expr &expr);

/// Nothing unless the canonical form has this operator.
inline std::optional<Canonical> matchBinary(const core::Expr &expr, Operator op) {
  const std::optional<Canonical> form = canonical(expr);
  return form && form->op == op ? form : std::nullopt;
}

} // namespace kc::optimisation
