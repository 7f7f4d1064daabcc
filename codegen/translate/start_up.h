// Decides whether the start-up function can run when the program is loaded, so that a client which
// never calls it still finds the globals set.
#pragma once

#include "ast/core/program.h"

namespace kc::codegen {

/// Whether it may use the user's C, or do input and output. Then only the client knows when it
/// can run.
bool dependsOnClient(const core::Function &startUp);

} // namespace kc::codegen
