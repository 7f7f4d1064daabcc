// The values of number and string tokens. A malformed one throws a SyntaxError.
#pragma once

#include "ast/support/arena.h"
#include "ast/surface/expr.h"

namespace kc::ir {

/// An Integer or a Float. `text` is without the sign, which `range` includes.
const surface::Expr *readNumber(llvm::StringRef text, bool negative, Range range, Arena &arena);

/// The bytes that `text`, with its quotes and C's escapes, stands for.
llvm::StringRef readString(llvm::StringRef text, Range range, Arena &arena);

} // namespace kc::ir
