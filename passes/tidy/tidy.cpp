#include "passes/tidy/tidy.h"

namespace kc {

void tidy(core::Program &, Context &) {}

} // namespace kc
