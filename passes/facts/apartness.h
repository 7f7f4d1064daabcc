// Which sources of a function are apart. A function whose callers are all known inherits what holds
// at every call, so this runs callers first, once every summary is there.
#pragma once

#include "passes/facts/call_graph.h"
#include "passes/facts/model/tables.h"

namespace kc::facts {

/// Fills ProgramFacts::globals, and Source::alwaysApart.
void inheritApartness(ProgramFacts &tables, const CallGraph &graph);

/// Immutable, or a global that no code writes and no unseen code can reach.
bool isReadOnly(const ProgramFacts &tables, const Source &source);

/// Of two sources of one function.
Overlap overlapOf(const ProgramFacts &tables, const Source &a, const Source &b);

/// Of two ways of the callee, in what this call passes for them.
Overlap overlapAt(const ProgramFacts &tables, const CallSite &site, const Source &a,
                  const Source &b);

} // namespace kc::facts
