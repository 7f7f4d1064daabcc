// A formula is pure, so it may not call a function that writes.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"

namespace kc {

/// Relies on Function::effects.
void checkFormulasArePure(const core::Program &program, Context &context);

} // namespace kc
