#include "passes/optimise/optimise.h"

namespace kc {

void optimise(core::Program &, const Facts &, Context &) {}

} // namespace kc
