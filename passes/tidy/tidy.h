// Brings each body into a form that C can say directly, with few temporaries. Afterwards:
//
// 1. The order in which C evaluates the operands of a statement cannot matter.
// 2. No memory is used after the end of the block that declares it. The sides of a plain `#if` are
//    no blocks.
// 3. What C repeats or skips has no effect and does not change meanwhile (see sequencing.cpp).
// 4. Every local but a parameter is read.
// 5. A temporary that is read once stands only where the others need it.
//
// No Slice, Assert, Assume or loop contract is left, and a unit function returns no value.
#pragma once

#include "ast/core/program.h"

namespace kc {

/// Relies on Function::effects.
void tidy(core::Program &program);
/// Again, for the functions that a later pass has made or changed. None may be listed twice.
void tidy(core::Program &program, llvm::ArrayRef<core::Function *> functions);

} // namespace kc
