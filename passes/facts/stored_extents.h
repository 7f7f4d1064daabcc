// The count of a pointer field, as a sibling field or a constant, and that of a pointer global.
// A count is given only if every place that sets the pointer keeps it true.
#pragma once

#include "passes/facts/model/tables.h"

namespace kc::facts {

/// Sets Variable::extent on fields and globals, from the evidence of all functions and constants.
void inferStoredExtents(ProgramFacts &tables, llvm::ArrayRef<CountEvidence> ofConstants,
                        Arena &arena);

} // namespace kc::facts
