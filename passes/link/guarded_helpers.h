// Code under an `#if` may name externals that only its configuration defines. Lowering lifts some
// of that code into functions of their own, which a C compiler may emit even where nothing uses
// them. So the body of such a function gets the `#if` of its uses.
#pragma once

#include "ast/core/builder.h"

namespace kc::ifdef {

void guardHelpers(core::Program &program, core::Builder &builder);

} // namespace kc::ifdef
