// Shorter forms of boolean expressions, and the comparisons that a C compiler would call constant.
#pragma once

#include "ast/core/builder.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace kc::tidying {

/// It calls nothing, and has no `cint` that might abort.
bool canBeDropped(const core::Expr *expr);

/// The node, or a simpler one with the same value and effects. Its operands are simplified already.
/// `isBuffer` tells, by local, which ones name an array.
core::Expr *simplifyCondition(core::Expr *node, core::Builder &builder,
                              llvm::function_ref<bool(core::LocalId)> isBuffer);

/// The same for an operator on integers, which a C compiler would fold before it warns.
core::Expr *simplifyArithmetic(core::Expr *node, core::Builder &builder);

} // namespace kc::tidying
