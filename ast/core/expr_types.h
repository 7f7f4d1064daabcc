// The typing rules of core expressions, for checker.cpp.
#pragma once

#include "ast/core/program.h"

namespace kc::core {

/// A pointer may stand where one of another kind with the same element is expected. That
/// holds at each level, since const placement requalifies the types of casts.
bool standsFor(const Type *given, const Type *expected);

/// Whether the node's type follows from those of its operands and its payload. A Local is left to
/// the caller.
bool isWellTyped(const Expr &node);

} // namespace kc::core
