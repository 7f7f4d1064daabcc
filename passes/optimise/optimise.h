// Rewrites the core into the shapes that C compilers make fast. docs/optimisation.md shows each
// transformation; its header here says why it is sound.
#pragma once

#include "passes/facts/facts.h"

namespace kc {

/// Runs after restrict inference, on tidy bodies, and leaves them tidy. Without `mayUseRestrict`,
/// it adds no `restrict`.
void optimise(core::Program &program, const Facts &facts, Context &context, bool mayUseRestrict);

} // namespace kc
