// A global in a static header has a copy in each C file, which is right only if it never changes.
#pragma once

#include "ast/core/program.h"

namespace kc::placement {

/// Clears `staticHeader` on each global that the program may change, so that one .c defines it.
void keepOnlyConstantsInHeaders(core::Program &program);

} // namespace kc::placement
