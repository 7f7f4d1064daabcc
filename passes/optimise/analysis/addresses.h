// The numbers and addresses that one iteration of a loop computes, in terms of the loop's index and
// of what is the same in every iteration.
#pragma once

#include "passes/optimise/analysis/linear.h"
#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

struct Address {
  const core::Expr *base = nullptr;
  /// In elements from `base`, which is then the same in every iteration and free of the loop's
  /// locals. Otherwise, the address is only known to be reached through `base`.
  std::optional<Linear> offset;
  /// The record fields that are selected in that element.
  llvm::SmallVector<uint32_t, 2> fields;
  /// `base` is the address of a variable, made up for the analysis.
  bool isVariable = false;
  /// It is a part of the variant that `fields` selects. The fields of a variant's cases overlap.
  bool isInVariant = false;

  bool isFixed() const { return offset && offset->stride == 0; }
  bool isSameAs(const Address &other) const;
};

class IterationValues {
public:
  /// For code outside any loop, where only memory changes.
  explicit IterationValues(Editor &editor)
      : builder_(editor.builder), function_(editor.function()) {}
  /// The loop must have no inner loop.
  IterationValues(Editor &editor, const core::For &loop);

  /// Declared outside the loop and assigned in it, and not in memory.
  llvm::SmallVector<core::LocalId, 2> carried;
  /// Reads arithmetic on the index as if it did not wrap, which gives only a forecast.
  bool ignoresWrapping = false;

  /// For each declaration with a value, in order.
  void define(const core::Declare &declare);

  std::optional<Linear> linear(const core::Expr *expr);
  /// The value that `+`, `-` or `*`, wrapping or not, has over the integers.
  std::optional<Linear> unwrapped(const core::Expr &expr);
  Address addressOfPointer(const core::Expr *pointer);
  Address addressOfPlace(const core::Expr *place);

private:
  struct LocalState {
    /// Of an immutable local of the loop.
    const core::Expr *value = nullptr;
    bool isAssigned = false;
    /// The nodes of its value if that is invariant, else 0.
    size_t invariantSize = 0;
    std::optional<Linear> linear;
    std::optional<Address> address;
  };

  const LocalState *stateOf(const core::Expr &local) const;
  size_t invariantSize(const core::Expr *expr) const;
  size_t fixedPlaceSize(const core::Expr *place) const;
  const core::Expr *expand(const core::Expr *invariant);
  Address advance(Address address, const core::Expr *index);

  core::Builder &builder_;
  const core::Function &function_;
  std::optional<core::LocalId> index_;
  /// The locals that the loop declares or assigns.
  llvm::SmallDenseMap<uint32_t, LocalState, 8> locals_;
};

inline bool isVariable(const core::Expr &expr) {
  return expr.kind == core::ExprKind::Local || expr.kind == core::ExprKind::Global;
}

/// Whether it is a variable that may change other than by an assignment to it in this function.
bool livesInMemory(const core::Expr &expr, const core::Function &function);

} // namespace kc::optimisation
