// Generates the code that gives globals their values when the program starts.
#pragma once

#include "ast/core/builder.h"
#include "ast/support/context.h"

namespace kc::eval {

/// Turns the initialiser of each global into a function that assigns it, and adds the start-up
/// function, which calls those: each after the ones that it needs, and otherwise in the given
/// order.
void addStartUp(llvm::ArrayRef<core::Global *> globals, core::Program &program, Context &context,
                core::Builder &builder);

} // namespace kc::eval
