// A function-pointer typedef that no declaration uses exists for C clients, who store exported
// functions in it. So that they still can, it takes the const that all exported functions of its
// type share.
#pragma once

#include "ast/core/program.h"

namespace kc::qualifiers {

/// Sets the qualified type of such aliases. The functions must have theirs.
void qualifyCallbackTypedefs(core::Program &program);

} // namespace kc::qualifiers
