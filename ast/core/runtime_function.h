// Lets a pass call a function or macro of kc's runtime.
#pragma once

#include "ast/core/program.h"

namespace kc::core {

/// Adds an external that `header` declares, and that writes nothing. `header` must outlive it.
Function &declareRuntimeFunction(Program &program, Arena &arena, llvm::StringRef header,
                                 Symbol name, llvm::ArrayRef<const Type *> parameters,
                                 const Type *result);

} // namespace kc::core
