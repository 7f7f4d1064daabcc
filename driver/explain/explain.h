// --explain: the C of each declaration, and the reason for each qualifier that it has or lacks.
#pragma once

#include "driver/compilation.h"

namespace kc::driver {

/// Takes an analysed compilation, and transforms it. A `name` that is not empty picks one module or
/// declaration, and adds its locals; one that matches nothing is an error.
std::string explain(Compilation &compilation, llvm::StringRef name, bool asJson);

} // namespace kc::driver
