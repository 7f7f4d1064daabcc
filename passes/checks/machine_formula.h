// Turns the parts of a formula into code. A formula's integers are unbounded, so each computation
// gets a machine type in which it cannot overflow, and where there is none it has no code.
#pragma once

#include "ast/core/builder.h"

#include <llvm/ADT/DenseMap.h>

namespace kc::checks {

/// Each result is a new tree, or null.
class MachineFormula {
public:
  MachineFormula(core::Function &function, core::Builder &builder)
      : function_(function), builder_(builder) {}

  /// The formula with its `let`s and `spec` calls replaced, as far as they are small and do not
  /// recurse. Never null. The others take only what this has made.
  core::Expr *expanded(const core::Expr *formula);

  /// Of any type but `int`.
  core::Expr *value(const core::Expr *formula);
  /// An integer as a u64, or 0 where it is negative.
  core::Expr *count(const core::Expr *formula);
  /// An integer in whatever type holds it.
  core::Expr *integer(const core::Expr *formula);
  /// A loop with no body yet over the range of a quantifier, whose variable then has code too.
  core::For *loopOf(const core::Expr &quantifier);

private:
  using Bindings = llvm::SmallDenseMap<uint32_t, const core::Expr *, 4>;
  /// The magnitude of a formula, and of each part of it, fits `bits`.
  struct Width {
    unsigned bits = 0;
    bool isSigned = false;
  };
  /// `plus - minus`, where `minus` may be null.
  struct Balance {
    core::Expr *plus = nullptr;
    core::Expr *minus = nullptr;
  };

  core::Expr *expand(const core::Expr *formula, Bindings &bindings);
  core::Expr *expandCall(const core::Expr *call, Bindings &bindings);
  Width measure(const core::Expr *formula) const;
  const core::Type *typeFor(const core::Expr *a, const core::Expr *b) const;
  core::Expr *compute(const core::Expr *formula, const core::Type *type);
  core::Expr *compare(Operator op, const core::Expr *a, const core::Expr *b);
  void addTo(Balance &balance, const core::Expr *formula, bool subtracts);

  core::Function &function_;
  core::Builder &builder_;
  llvm::SmallVector<const core::Function *, 4> openSpecs_;
  size_t nodesLeft_ = 0;
  llvm::DenseMap<uint32_t, Width> loopWidths_;
};

} // namespace kc::checks
