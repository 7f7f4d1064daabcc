// Whether a list of patterns leaves some value unmatched.
#pragma once

#include "passes/typing/environment.h"

namespace kc::typing {

/// An example of such a value, as a pattern; or "_" where the search is too long to tell.
/// The patterns are typed, and `types` is their declaration's TypedBody::types.
std::optional<std::string> findUnmatched(llvm::ArrayRef<const surface::Pattern *> patterns,
                                         const Environment &environment, Terms types);

} // namespace kc::typing
