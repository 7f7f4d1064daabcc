// The one pointer analysis.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"

namespace kc {

struct Facts {};

/// Also sets Function::effects and Variable::extent, and reports faults that are certain.
Facts analysePointers(core::Program &program, Context &context);

} // namespace kc
