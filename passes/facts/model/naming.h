// Turns sources back into core expressions, and gives them names.
#pragma once

#include "ast/core/builder.h"
#include "passes/facts/model/tables.h"

namespace kc::facts {

/// The expression that gives a way's pointer at the function's entry. Null if there is none.
core::Expr *pointerExpr(core::Builder &builder, const Layouts &layouts,
                        const core::Function &function, const Source &source);

/// The place of type `wanted` that lies `position` bytes into what `holder` points to, or is. Null
/// if there is none.
core::Expr *placeExpr(core::Builder &builder, const Layouts &layouts,
                      const core::Function &function, const Source &holder, int64_t position,
                      const core::Type &wanted);

struct WayName {
  /// Empty for Unknown.
  std::string text;
  /// Otherwise the text only describes it.
  bool isExpression;
};
WayName nameOf(const ProgramFacts &tables, const core::Function &function, const Source &source);

/// Rewrites a size so that a division by zero gives 0, for calls in which the code never divides.
core::Expr *withGuardedDivisions(core::Builder &builder, core::Expr *size);

} // namespace kc::facts
