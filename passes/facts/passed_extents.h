// Extents that flow down: from the calls of a private function to its parameters, and from
// parameters to the locals that point into them.
#pragma once

#include "passes/facts/call_graph.h"
#include "passes/facts/model/tables.h"

namespace kc::facts {

/// Where all callers are known and each passes exactly the same constant count, or the count in the
/// same parameter, that outranks an extent from the uses.
void inheritExtents(ProgramFacts &tables, const CallGraph &graph, Arena &arena);

/// A local with no extent of its own gets the bounds of the one parameter that it points into.
void boundLocalsByParameters(ProgramFacts &tables, Arena &arena);

} // namespace kc::facts
