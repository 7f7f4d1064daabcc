// KaRaMeL's `-d c-calls`: every function prints its arguments on entry, and its result.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"

namespace kc {

/// Runs before the pointer analysis, so that the printing counts among each function's effects.
void traceCalls(core::Program &program, Context &context);

} // namespace kc
