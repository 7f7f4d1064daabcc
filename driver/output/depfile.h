// Dependency files, in the syntax that make and ninja share.
#pragma once

#include "ast/support/diagnostic.h"

#include <llvm/ADT/ArrayRef.h>

namespace kc::driver {

/// Reports a path that this syntax cannot hold.
std::string depfileText(llvm::ArrayRef<std::string> targets, llvm::ArrayRef<std::string> inputs,
                        Diagnostics &diagnostics);

} // namespace kc::driver
