// Computes globals at compile time, and leaves the rest to a start-up function.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"

namespace kc {

void foldGlobals(core::Program &program, Context &context);

} // namespace kc
