// The range and the known bits of an integer expression. Tidying decides comparisons with them, and
// the optimiser shows that arithmetic does not wrap.
#pragma once

#include "ast/core/program.h"

#include <optional>
#include <vector>

namespace kc::tidying {

/// What holds of every value of an expression. The masks are in the form of wrapTo.
struct ValueRange {
  SignedBits least, most;
  Bits mayBeOne, mustBeOne;

  bool isExact() const { return least == most; }
};

/// A `bool`, or an integer of at most 64 bits. Only these have a range.
bool isWord(const core::Type &type);

/// Whether it is a cast from a word to an integer.
bool convertsWord(const core::Expr &expr);

/// The ranges on one kind of target. A fact holds only if it holds on both kinds.
class ValueRanges {
public:
  explicit ValueRanges(bool hasWideSizes) : hasWideSizes_(hasWideSizes) {}

  /// With `usize` and `isize` as the target has them.
  Scalar scalarOf(const core::Type &type) const;
  /// The expression must be a word.
  ValueRange of(const core::Expr &expr) const { return of(expr, 0); }

  /// Notes the range of the loop index or immutable local that the statement declares. Any other
  /// local may have any value of its type.
  void learn(const core::Stmt &stmt, const core::Function &function);
  /// For when the function's last locals are dropped, so that their numbers can be used again.
  void forgetFrom(size_t local);

private:
  ValueRange of(const core::Expr &expr, unsigned depth) const;

  bool hasWideSizes_;
  std::vector<std::optional<ValueRange>> locals_;
};

} // namespace kc::tidying
