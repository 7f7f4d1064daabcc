// A `return` in a substituted body leaves only that body, and the core has no such jump. So what
// follows it moves into a branch, and a flag carries it out of loops and inner branches.
#pragma once

#include "ast/core/builder.h"

namespace kc::lowering {

struct BodyWithoutReturns {
  core::Block block;
  /// It needs a flag, so a C compiler cannot tell that every path has set the result.
  bool hasFlag = false;
};

/// The Returns have no values. Gives nothing if the block would nest deeper than `deepest`.
std::optional<BodyWithoutReturns> removeReturns(core::Block body, unsigned deepest,
                                                core::Function &function, core::Builder &builder);

} // namespace kc::lowering
