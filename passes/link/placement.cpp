#include "passes/link/placement.h"

namespace kc {

void placeDeclarations(core::Program &, Context &) {}

} // namespace kc
