#include "passes/tidy/tail_calls.h"

namespace kc {

void turnTailCallsIntoLoops(core::Program &, const Facts &) {}

} // namespace kc
