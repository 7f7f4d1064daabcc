// Sets Variable::fixed and Variable::qualifiedType.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"

namespace kc {

/// With `infer` off, only what the source declares is const.
void placeConst(core::Program &program, bool infer);

} // namespace kc
