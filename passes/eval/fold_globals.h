// Computes globals at compile time, and leaves the rest to a start-up function.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"

namespace kc {

/// Afterwards no global has an initialiser: it has a value, or is external, or is assigned by a
/// function that the start-up function calls. Used-up Initializer functions have empty bodies.
///
/// The count of each stack buffer becomes a literal where it is a constant.
///
/// A proof does not see code that was folded away. So with `forProof`, a run that breaks a
/// contract, or whose contracts read an unknown global, is not folded.
void foldGlobals(core::Program &program, Context &context, bool forProof);

/// `krmlinit_globals`, which `main` calls first. Null where no global needs it.
const core::Function *findStartUp(const core::Program &program);
bool isStartUp(const core::Function &function);

} // namespace kc
