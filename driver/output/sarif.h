// Diagnostics as a SARIF 2.1.0 log, for code review tools.
#pragma once

#include "ast/support/diagnostic.h"

#include <llvm/Support/raw_ostream.h>

namespace kc::driver {

void printSarif(const SourceSet &sources, std::vector<Diagnostic> diagnostics,
                llvm::raw_ostream &out);

} // namespace kc::driver
