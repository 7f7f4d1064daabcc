// The core as text, in the notation of `.ir` where that has one.
#pragma once

#include "ast/core/program.h"

namespace kc::core {

/// For diagnostics and comments: it leaves out the conversions that the source does not write.
/// `localNames`, by index, replace the names that locals have in the source.
std::string toString(const Function &function, const Expr *expr,
                     llvm::ArrayRef<llvm::StringRef> localNames = {});

/// Each global and function that kc defines, with the qualifiers and extents found so far. Every
/// local has a name of its own: a second `x` is `x.2`, and temporaries are `%1`, `%2` and so on.
std::string dump(const Program &program);
std::string dump(const Function &function);

} // namespace kc::core
