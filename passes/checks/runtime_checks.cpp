#include "passes/checks/runtime_checks.h"

namespace kc {

void addRuntimeChecks(core::Program &, const Facts &, Context &) {}

} // namespace kc
