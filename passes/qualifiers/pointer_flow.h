// The part of mutability analysis that reads bodies, contracts and the values of globals.
#pragma once

#include "passes/qualifiers/boundary.h"

namespace kc::qualifiers {

/// Adds every write, and every flow of a pointer from one declaration to another, to the graph.
void addPointerFlows(const core::Program &program, Boundary &boundary, Mutability &result);

} // namespace kc::qualifiers
