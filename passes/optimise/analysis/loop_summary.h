// What one innermost `for` loop does: the memory that each iteration reads and writes, and the
// locals that it carries from iteration to iteration.
//
// A loop has a summary only if every iteration runs to its end and all its effects are listed. So
// it has no exit, allocation or inner loop, and no call that may fail to return or that reaches
// memory other than through its arguments.
#pragma once

#include "passes/optimise/analysis/addresses.h"

namespace kc::optimisation {

/// A larger loop is left as it is.
constexpr AnalysisLimit mostLoopNodes{600};

struct Access {
  enum class Kind : uint8_t {
    /// `slot` is a place, which is all that `address` selects.
    Place,
    /// `slot` is the pointer argument of one of the runtime's loads and stores, of `width` bytes.
    Word,
    /// A callee's, or to part of a variant.
    Other,
  };

  Kind kind;
  core::Expr **slot;
  Address address;
  int64_t width = 1;
  bool isWrite = false;
  /// Every iteration makes this access, or one like it to the same address.
  bool isCertain = false;
  /// An iteration makes this access before any later one with a lower index than this.
  size_t dominatesUpTo = 0;

  const core::Type &type() const { return *(*slot)->type; }
  /// In bits; 0 unless it is a place that holds an integer.
  unsigned integerWidth() const {
    return kind == Kind::Place && type().isInteger() ? widthOf(type().scalar) : 0;
  }
  bool writesFixedAddress() const { return isWrite && address.isFixed(); }
};

struct LoopSummary {
  /// In the order of evaluation.
  llvm::SmallVector<Access, 8> accesses;
  /// Declared outside the loop and assigned in it.
  llvm::SmallVector<core::LocalId, 2> carried;
  /// The bounds, if the index is unsigned and the loop does not change them.
  std::optional<Linear> from, to;
};

/// Nothing for a loop that is too complex, or too large to be worth copying.
std::optional<LoopSummary> summarise(const core::For &loop, Editor &editor);

/// The summary that the loop would have if its indices did not wrap. It may guide a choice or a
/// hint, but shows nothing to be legal.
std::optional<LoopSummary> forecast(const core::For &loop, Editor &editor);

/// Whether all operands but the first are evaluated only for some values of that one.
inline bool choosesOperands(const core::Expr &expr) {
  return expr.kind == core::ExprKind::Conditional ||
         (expr.kind == core::ExprKind::Binary && isShortCircuit(expr.op));
}

/// Whether an iteration may load what an earlier one stored in passing through a buffer.
bool hasRecurrence(const LoopSummary &summary);

} // namespace kc::optimisation
