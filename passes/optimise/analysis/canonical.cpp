#include "passes/optimise/analysis/canonical.h"

namespace kc::optimisation {

using namespace core;

std::optional<Canonical> canonical(const Expr &expr) {
  if (expr.kind != ExprKind::Binary)
    return std::nullopt;
  Canonical form{expr.op, expr.operand(0), expr.operand(1), false};
  switch (expr.op) {
  case Operator::Greater: return Canonical{Operator::Less, form.rhs, form.lhs, false};
  case Operator::GreaterEqual: return Canonical{Operator::LessEqual, form.rhs, form.lhs, false};
  case Operator::WrappingAdd: form.op = Operator::Add; break;
  case Operator::WrappingSubtract: form.op = Operator::Subtract; break;
  case Operator::WrappingMultiply: form.op = Operator::Multiply; break;
  default: break;
  }
  form.wraps = form.op != expr.op;
  const bool commutes = form.op == Operator::Add || form.op == Operator::Multiply ||
                        (form.op >= Operator::BitAnd && form.op <= Operator::BitXor) ||
                        form.op == Operator::Equal || form.op == Operator::NotEqual;
  if (commutes && form.lhs->kind == ExprKind::Integer)
    std::swap(form.lhs, form.rhs);
  return form;
}

} // namespace kc::optimisation
