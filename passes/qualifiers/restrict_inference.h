// Sets Variable::restricted on the parameters that C11 6.7.3.1 allows, and says why.
#pragma once

#include "passes/facts/facts.h"

namespace kc {

/// Runs after tail calls have become Restarts.
void inferRestrict(core::Program &program, Facts &facts);

/// Why inferRestrict gives a pointer parameter `restrict`, or withholds it.
Reason explainRestrict(const core::Function &function, core::LocalId parameter, const Facts &facts);

} // namespace kc
