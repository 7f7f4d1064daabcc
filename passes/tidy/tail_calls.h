// Turns a function's tail calls to itself into Restart.
#pragma once

#include "passes/facts/facts.h"

namespace kc {

void turnTailCallsIntoLoops(core::Program &program, const Facts &facts);

} // namespace kc
