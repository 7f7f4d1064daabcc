// Const placement: turns the answers of mutability analysis into qualifiers. It sets
// Variable::fixed and Variable::qualifiedType, gives each pointer Cast its qualified type, and
// makes constant stack arrays static. It runs last, since any new assignment or flow would void it.
//
// Afterwards only a Cast drops const, and only where the source writes through a pointer that it
// has cast from a read-only one.
#pragma once

#include "ast/core/program.h"

namespace kc {

/// With `infer` off, only what the source declares is const.
void placeConst(core::Program &program, bool infer);

} // namespace kc
