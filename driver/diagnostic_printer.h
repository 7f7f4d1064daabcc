// Diagnostics as a terminal shows them.
#pragma once

#include "ast/support/context.h"

#include <llvm/Support/raw_ostream.h>

namespace kc::driver {

void printDiagnostics(const Context &context, llvm::raw_ostream &out);

} // namespace kc::driver
