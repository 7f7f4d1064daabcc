// Rewrites the core into the shapes that C compilers make fast.
#pragma once

#include "passes/facts/facts.h"

namespace kc {

void optimise(core::Program &program, const Facts &facts, Context &context);

} // namespace kc
