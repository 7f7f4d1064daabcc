// Adds the checks of `--runtime-checks`. None stops a call that keeps its contract.
#pragma once

#include "passes/facts/facts.h"

namespace kc {

/// Needs FactsOptions::accessBounds. Runs after restrict inference, which it partly undoes.
void addRuntimeChecks(core::Program &program, const Facts &facts, Context &context);

} // namespace kc
