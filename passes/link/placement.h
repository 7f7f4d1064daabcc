// Decides which declarations are emitted, in which file, and which header shows them.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"

namespace kc {

/// May run again after a pass has added or removed uses.
void placeDeclarations(core::Program &program, Context &context);

} // namespace kc
