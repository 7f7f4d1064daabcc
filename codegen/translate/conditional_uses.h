// Finds what the C names under an `#if`. Where the condition fails, that may be left unused.
#pragma once

#include "ast/core/program.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::codegen {

llvm::DenseSet<const Declaration *> findConditionalUses(const core::Program &program);

} // namespace kc::codegen
