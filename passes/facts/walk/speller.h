// Turns terms back into core expressions, and into extents.
#pragma once

#include "passes/facts/walk/walk.h"

namespace kc::facts {

class Speller {
public:
  /// Where the expression has the value of the term.
  enum class At : uint8_t {
    Entry,
    /// At the current statement, from immutable locals alone.
    Here,
    /// It may also read fields of the arguments that are neither changed nor freed.
    HereWithMemory,
    /// For a reader only.
    Anywhere,
  };
  Speller(Walk &walk, At at)
      : walk_(walk), at_(at), type_(walk.builder.types.scalar(Scalar::Int)) {}

  /// A formula of type `int`. Null if some atom has no name there.
  core::Expr *expr(Term term);
  /// In elements if `element` divides the bytes, or else in bytes if their number is exact.
  std::optional<core::Extent> extent(Term bytes, const core::Type &element);
  /// A pointer somewhere in the window.
  std::optional<core::Extent> bounds(const Window &window, const core::Type &element);
  /// A `usize` for code that runs. Null unless no step of it can overflow where the whole does not.
  core::Expr *machineCount(Term count);
  /// Empty if it has no spelling.
  std::string text(Term term);

private:
  core::Expr *atom(const Atom &atom);
  bool isNamed(const Atom &atom) const;
  core::Expr *entry(const Atom &atom);
  bool mayBeFreed(const Source &holder);
  core::Expr *product(const Monomial &monomial);

  Walk &walk_;
  At at_;
  const core::Type *type_;
};

} // namespace kc::facts
