// Which globals KaRaMeL initialises in C. It computes nothing, so it takes far fewer than kc does.
#pragma once

#include "ast/core/program.h"
#include "ast/surface/program.h"

namespace kc::driver {

/// Whether KaRaMeL would leave some global of `core` to krmlinit_globals. It may err towards yes.
bool karamelNeedsStartUp(const surface::Program &source, const core::Program &core);

} // namespace kc::driver
