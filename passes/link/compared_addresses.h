// Each C file has its own copy of what a header defines, at its own address. So a function or table
// whose address the program may compare is defined once, in the .c, even under --static-header.
#pragma once

#include "ast/core/program.h"

namespace kc::placement {

/// Runs before globals are folded, while each table is still an Allocate of its owner.
void defineComparedObjectsOnce(core::Program &program);

} // namespace kc::placement
