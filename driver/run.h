// Does what a command line asks.
#pragma once

#include "driver/command/invocation.h"

namespace kc::driver {

/// Must be called on a large stack. The program is expected to end next, so the trees are not
/// freed.
int run(const Invocation &invocation);

} // namespace kc::driver
