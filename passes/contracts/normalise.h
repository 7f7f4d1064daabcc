// Gives every contract its one meaning, in the form that ast/core/contract.h describes.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"

namespace kc {

/// It runs straight after lowering, so that no later stage sees a formula in any other form.
void normaliseContracts(core::Program &program, Context &context);

} // namespace kc
