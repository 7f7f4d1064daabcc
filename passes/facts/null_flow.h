// Finds the pointer arithmetic that a null pointer may reach. The language allows `offset(null, 0)`
// and C does not. A null is one that the program writes, or one that a contract lets C code pass.
#pragma once

#include "passes/facts/model/tables.h"

namespace kc::facts {

/// Fills ProgramFacts::offsetsOfNull, from FunctionFacts::offsets.
void findOffsetsOfNull(ProgramFacts &tables);

} // namespace kc::facts
