// Adds the built-in modules that a program may need.
#pragma once

#include "ast/support/context.h"
#include "ast/surface/program.h"

namespace kc::driver {

/// Call it once the inputs are read.
void addPrelude(surface::Program &program, Context &context);

/// Whether the range is in the prelude.
bool isBuiltIn(const SourceSet &sources, Range range);

} // namespace kc::driver
