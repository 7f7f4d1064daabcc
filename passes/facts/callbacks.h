// Finds the calls through a function pointer that can reach only one function. The pointer is
// followed through locals and the parameters of functions whose callers are all known. One that
// comes from memory, a result or a cast may be any function.
#pragma once

#include "passes/facts/model/tables.h"

namespace kc::facts {

/// Fills ProgramFacts::directCalls. Needs ProgramFacts::unknownCallers.
void findKnownCallbacks(ProgramFacts &tables, Arena &arena);

} // namespace kc::facts
