// What one innermost `for` loop does: the memory that each turn reads and writes, and the locals
// that it carries from turn to turn.
//
// A loop has a summary only if every turn runs to its end and all its effects are listed. So it has
// no exit, allocation or inner loop, and no call that may fail to return or that reaches memory
// other than through its arguments.
#pragma once

#include "passes/optimise/editor.h"
#include "passes/optimise/linear.h"

namespace kc::optimisation {

struct Address {
  const core::Expr *base = nullptr;
  /// In elements from `base`, which is then the same in every turn and free of the loop's locals.
  /// Otherwise, the address is only known to be reached through `base`.
  std::optional<Linear> offset;
  /// The record fields that are selected in that element.
  llvm::SmallVector<uint32_t, 2> fields;
  /// `base` is the address of a variable, made up for the analysis.
  bool isVariable = false;

  bool isFixed() const { return offset && offset->stride == 0; }
  bool isSameAs(const Address &other) const;
};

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
  /// Every turn makes this access, or one like it to the same address.
  bool isCertain = false;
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

/// Whether all operands but the first are evaluated only for some values of that one.
inline bool choosesOperands(const core::Expr &expr) {
  return expr.kind == core::ExprKind::Conditional ||
         (expr.kind == core::ExprKind::Binary && isShortCircuit(expr.op));
}

/// Whether a turn may load what an earlier one stored in passing through a buffer.
bool hasRecurrence(const LoopSummary &summary);

/// The address of a place that is the same in every turn: the array that a Decay points into.
Address addressOfFixedPlace(const core::Expr *place, Editor &editor);

/// Whether the variable may change other than by an assignment to its name in this function.
inline bool livesInMemory(const core::Expr &variable, const core::Function &function) {
  if (variable.kind == core::ExprKind::Local)
    return function[variable.local].addressTaken;
  const core::Global &global = *variable.global;
  return !global.isArray &&
         (global.variable.isMutable || global.variable.addressTaken || !global.value);
}

} // namespace kc::optimisation
