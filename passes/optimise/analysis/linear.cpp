#include "passes/optimise/analysis/linear.h"

#include "ast/core/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

Linear Linear::ofValue(const Expr *value) {
  if (value->kind == ExprKind::Integer && value->bits() < Bits{largest})
    return of(value->narrow);
  return {.terms = {{value, 1}}};
}

Linear Linear::plus(const Linear &other, int64_t factor) const {
  Linear sum = *this;
  sum.constant += factor * other.constant;
  sum.stride += factor * other.stride;
  for (const Term &term : other.terms) {
    auto *same =
        llvm::find_if(sum.terms, [&](const Term &own) { return sameExpr(own.atom, term.atom); });
    if (same == sum.terms.end())
      same = &sum.terms.emplace_back(Term{term.atom, 0});
    same->factor += factor * term.factor;
  }
  llvm::erase_if(sum.terms, [](const Term &term) { return term.factor == 0; });
  return sum;
}

Linear Linear::at(const Linear &index) const {
  Linear rest = *this;
  rest.stride = 0;
  return rest.plus(index, stride);
}

bool Linear::isSmall() const {
  const auto small = [](int64_t value) { return value > -largest && value < largest; };
  return small(constant) && small(stride) &&
         llvm::all_of(terms, [&](const Term &term) { return small(term.factor); });
}

bool Linear::isNeverNegative() const {
  return stride == 0 && constant >= 0 &&
         llvm::all_of(terms, [](const Term &term) { return term.factor > 0; });
}

Expr *Linear::build(Builder &builder, const Type *type, Range range) const {
  assert(stride == 0);
  const auto literal = [&](int64_t value) {
    return builder.integer(type, static_cast<Bits>(std::abs(value)), range);
  };
  // Partial sums may leave the type's range, so they wrap.
  Expr *sum = nullptr;
  const auto add = [&](Expr *magnitude, bool negative) {
    const Operator op = negative ? Operator::WrappingSubtract : Operator::WrappingAdd;
    sum =
        sum || negative ? builder.binary(op, sum ? sum : literal(0), magnitude, range) : magnitude;
  };
  for (const bool negative : {false, true}) {
    for (const Term &term : terms) {
      if ((term.factor < 0) != negative)
        continue;
      Expr *value = builder.cast(builder.clone(term.atom), type, range);
      if (std::abs(term.factor) != 1)
        value = builder.binary(Operator::WrappingMultiply, literal(term.factor), value, range);
      add(value, negative);
    }
    if (constant != 0 && (constant < 0) == negative)
      add(literal(constant), negative);
  }
  return sum ? sum : literal(0);
}

Expr *Linear::buildIndex(Builder &builder, Range range) const {
  if (isConstant() && isSmall() && constant >= 0)
    return builder.integer(builder.types.scalar(Scalar::U32), static_cast<Bits>(constant), range);
  const bool isAtom = constant == 0 && terms.size() == 1 && terms.front().factor == 1;
  return isAtom ? builder.clone(terms.front().atom)
                : build(builder, builder.types.scalar(Scalar::USize), range);
}

bool fitsIn(const Type &from, const Type &to) {
  return isUnsignedWord(from) && isUnsignedWord(to) && kc::fitsIn(from.scalar, to.scalar);
}

} // namespace kc::optimisation
