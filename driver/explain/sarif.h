// Diagnostics as a SARIF 2.1.0 log, for code review tools.
#pragma once

#include "ast/support/context.h"

#include <llvm/Support/raw_ostream.h>

namespace kc::driver {

void printSarif(const Context &context, llvm::raw_ostream &out);

} // namespace kc::driver
