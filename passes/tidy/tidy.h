// Brings each body into a form that C can say directly, with few temporaries.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"

namespace kc {

void tidy(core::Program &program, Context &context);

} // namespace kc
