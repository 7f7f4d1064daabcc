// Turns the parts of a formula into code. A formula's integers are unbounded, so each computation
// gets a machine type in which it cannot overflow, and where there is none it has no code.
#pragma once

#include "ast/core/builder.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace kc::checks {

/// Each result is a new tree, or null.
class MachineFormula {
public:
  MachineFormula(core::Function &function, core::Builder &builder, bool runsAtStartUp)
      : function_(function), builder_(builder), runsAtStartUp_(runsAtStartUp) {}

  /// Of any type but `int`.
  core::Expr *value(const core::Expr *formula);
  /// An integer as a u64, or 0 where it is negative.
  core::Expr *count(const core::Expr *formula);
  /// An integer in whatever type holds it.
  core::Expr *integer(const core::Expr *formula);
  /// A loop with no body yet over the range of a quantifier, whose variable then has code too.
  core::For *loopOf(const core::Expr &quantifier);
  /// The variable of a `let` exists only in the formula, so whatever uses it has no code.
  void hide(core::LocalId variable) { hidden_.insert(indexOf(variable)); }

private:
  /// The magnitude of a formula, and of each part of it, fits `bits`.
  struct Width {
    unsigned bits = 0;
    bool isSigned = false;
  };
  struct LoopIndex {
    core::LocalId local{};
    Width width;
  };
  /// `plus - minus`, where `minus` may be null.
  struct Balance {
    core::Expr *plus = nullptr;
    core::Expr *minus = nullptr;
  };

  Width measure(const core::Expr *formula) const;
  const core::Type *typeFor(const core::Expr *a, const core::Expr *b) const;
  core::Expr *compute(const core::Expr *formula, const core::Type *type);
  core::Expr *compare(Operator op, const core::Expr *a, const core::Expr *b);
  void addTo(Balance &balance, const core::Expr *formula, bool subtracts);

  core::Function &function_;
  core::Builder &builder_;
  /// A global that only a contract names does not come before the initialiser that makes the call,
  /// so it may have no value yet.
  bool runsAtStartUp_;
  /// By the variable of the quantifier.
  llvm::DenseMap<uint32_t, LoopIndex> loopIndices_;
  llvm::DenseSet<uint32_t> hidden_;
};

} // namespace kc::checks
