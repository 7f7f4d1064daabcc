#include "passes/lowering/lower.h"

namespace kc {

void lowerProgram(const surface::Program &, core::Program &, const LoweringOptions &, Context &) {}

} // namespace kc
