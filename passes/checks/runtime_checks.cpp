#include "passes/checks/runtime_checks.h"

#include "passes/checks/checks.h"

namespace kc {

void addRuntimeChecks(core::Program &program, const Facts &facts, Context &context) {
  checks::Checks checks(program, facts, context);
  for (const auto &function : program.functions) {
    if (function->kind != core::FunctionKind::Defined || !function->placement.needed)
      continue;
    // Any function may now come to a check, which no later pass may drop or move.
    function->effects.reads = function->effects.mayNotReturn = true;
    checks::checkAccesses(*function, checks);
    if (facts.hasUnknownCallers(*function))
      checks::checkOnEntry(*function, checks);
  }
}

} // namespace kc
