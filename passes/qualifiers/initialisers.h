// What C can be given in its declaration, as anything that is const must be.
#pragma once

#include "ast/core/stmt.h"

namespace kc::qualifiers {

/// False for null.
bool isInitialiser(const core::Expr *value);
bool hasInitialiser(const core::Allocate &allocation);

} // namespace kc::qualifiers
