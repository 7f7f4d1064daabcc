// Deep copies of declarations, assignments, calls, branches, `for` loops and returns.
#pragma once

#include "ast/core/builder.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace kc::optimisation {

using Statements = llvm::SmallVector<core::Stmt *, 8>;

/// What each local of a piece of code becomes in its copy.
using Renaming = llvm::SmallDenseMap<uint32_t, core::LocalId, 16>;

/// Whether the statement itself neither loops, jumps, aborts nor manages memory.
bool isStraight(const core::Stmt &stmt);

void renameLocals(core::Expr *expr, const Renaming &renaming);

class Copier {
public:
  /// Gives the copy's local for one that the code declares. `value` is already a copy, or null.
  using Redeclare = llvm::function_ref<core::LocalId(core::LocalId local, const core::Expr *value)>;

  Copier(core::Builder &builder, Redeclare redeclare) : builder_(builder), redeclare_(redeclare) {}

  /// Gives null if `expr` is null.
  core::Expr *copy(const core::Expr *expr);
  core::Block copy(core::Block block);
  core::Stmt *copy(const core::Stmt &stmt);

  /// A local that is not here stays as it is.
  Renaming renaming;

private:
  core::Builder &builder_;
  Redeclare redeclare_;
};

/// An extent names other locals, which a copy cannot see.
inline core::Variable withoutExtent(core::Variable local) {
  local.extent = nullptr;
  return local;
}

} // namespace kc::optimisation
