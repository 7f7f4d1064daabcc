// Adds the checks of `--runtime-checks`.
#pragma once

#include "passes/facts/facts.h"

namespace kc {

void addRuntimeChecks(core::Program &program, const Facts &facts, Context &context);

} // namespace kc
