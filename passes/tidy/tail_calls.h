// Turns a function's tail calls to itself into Restart, so that they use no stack with any C
// compiler. The language promises this, so it is no optimisation and -O0 does not turn it off.
#pragma once

#include "passes/facts/facts.h"

namespace kc {

void turnTailCallsIntoLoops(core::Program &program, const Facts &facts);

} // namespace kc
