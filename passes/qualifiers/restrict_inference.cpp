#include "passes/qualifiers/restrict_inference.h"

namespace kc {

void inferRestrict(core::Program &, Facts &) {}

Reason explainRestrict(const core::Function &, core::LocalId, const Facts &) { return {}; }

} // namespace kc
