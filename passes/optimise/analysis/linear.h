// Element offsets as sums: a constant, a multiple of the loop's index, and multiples of unsigned
// expressions that the loop does not change. They are exact integers, since they are built only
// from the operators that do not overflow.
#pragma once

#include "ast/core/builder.h"

#include <optional>

namespace kc::optimisation {

struct Linear {
  struct Term {
    const core::Expr *atom;
    int64_t factor;
  };

  int64_t constant = 0;
  int64_t stride = 0;
  llvm::SmallVector<Term, 2> terms;

  /// Literals and factors stay below this, so that no sum or product here overflows.
  static constexpr int64_t largest = int64_t{1} << 24;

  static Linear of(int64_t value) { return {.constant = value}; }
  /// Of an unsigned expression, without looking inside it.
  static Linear ofValue(const core::Expr *value);

  /// `*this + factor * other`
  Linear plus(const Linear &other, int64_t factor = 1) const;
  Linear minus(const Linear &other) const { return plus(other, -1); }
  /// With the index at this value.
  Linear at(const Linear &index) const;

  bool isConstant() const { return stride == 0 && terms.empty(); }
  bool isZero() const { return isConstant() && constant == 0; }
  bool isSmall() const;
  bool isNeverNegative() const;

  /// In an unsigned type, which is right if the value fits it. The stride must be 0.
  core::Expr *build(core::Builder &builder, const core::Type *type, Range range) const;
  /// Of any unsigned type, for where C converts it unasked.
  core::Expr *buildIndex(core::Builder &builder, Range range) const;
};

/// Whether every value of the one unsigned type is a value of the other, on every target.
bool fitsIn(const core::Type &from, const core::Type &to);

inline bool isUnsignedWord(const core::Type &type) {
  return type.kind == core::TypeKind::Scalar && isUnsigned(type.scalar) && !type.is(Scalar::U128);
}

} // namespace kc::optimisation
