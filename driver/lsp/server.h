// The language server, on standard input and output.
#pragma once

#include "driver/compilation.h"

namespace kc::lsp {

/// Runs, on a large stack, until the client leaves. Gives the exit status.
int serve(const driver::CompileOptions &options);

} // namespace kc::lsp
