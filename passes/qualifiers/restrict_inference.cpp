#include "passes/qualifiers/restrict_inference.h"

namespace kc {

void inferRestrict(core::Program &, Facts &) {}

} // namespace kc
