// gcc takes a pointer-to-const parameter for a read, and warns when it is given memory that nothing
// has written yet. The source may do that, as when the callee reads no element. Such memory may
// hold any value, so it is given zeros; weakening the parameter would make a header depend on its
// callers.
#pragma once

#include "ast/core/builder.h"

namespace kc::qualifiers {

/// All functions must have their qualified types.
void zeroWhatIsPassedAsConst(core::Function &function, core::Builder &builder);

} // namespace kc::qualifiers
