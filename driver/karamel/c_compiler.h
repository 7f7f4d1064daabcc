// Compiles and links the C for kc-krml. The compiler is run directly, never through a shell.
#pragma once

#include "driver/command/invocation.h"
#include "driver/output/input_files.h"

namespace kc::driver {

/// Builds the .c files among `written`, and the user's own. Failures go to the diagnostics.
void compileAndLink(const Invocation &invocation, const InputFiles &inputs,
                    llvm::ArrayRef<std::string> written, Diagnostics &diagnostics);

} // namespace kc::driver
