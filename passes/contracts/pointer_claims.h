// Lists what a function's expanded clauses say about pointers.
#pragma once

#include "ast/core/builder.h"
#include "passes/contracts/specs.h"

namespace kc::contracts {

/// Reads the clauses as they were written, since expansion drops what a spec does not use.
llvm::ArrayRef<core::LocalId> nullableParameters(const core::Function &function, Arena &arena);

/// Throws TooLarge.
const core::NormalContract *listPointerClaims(const core::Function &function,
                                              llvm::ArrayRef<core::LocalId> nullable,
                                              const Specs &specs, core::Builder &builder);

} // namespace kc::contracts
