// Finds the pointer arithmetic that a null pointer may reach. The language allows `offset(null, 0)`
// and C does not. A null is one that the program writes, a failed allocation, or what C code
// gives for a buffer that may be empty.
#pragma once

#include "passes/facts/model/tables.h"

namespace kc::facts {

/// Fills ProgramFacts::offsetsOfNull, from FunctionFacts::offsets.
void findOffsetsOfNull(ProgramFacts &tables);

} // namespace kc::facts
