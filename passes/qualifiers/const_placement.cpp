#include "passes/qualifiers/const_placement.h"

namespace kc {

void placeConst(core::Program &, bool) {}

} // namespace kc
