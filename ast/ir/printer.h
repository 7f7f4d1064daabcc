// Prints the surface tree as .ir text that reads back as the same tree, less some nesting of
// blocks.
#pragma once

#include "ast/surface/program.h"

namespace kc::ir {

/// Every module but the built-in ones.
std::string print(const surface::Program &program);

std::string print(const surface::Type &type);

/// The declaration without its comment or body: a function's head and clauses, or a whole type.
std::string printSignature(const surface::Decl &decl);

} // namespace kc::ir
