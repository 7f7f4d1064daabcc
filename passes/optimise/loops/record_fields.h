// Splits the small records that a loop copies whole into their fields, so that each field can be
// kept in a local by itself. Extracted code updates one field by loading the record and storing a
// new one.
//
// Sound because a record is its fields: all are still read before any is written, in the iteration
// in which the source reads them.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// Changes the loop, which must be a copy, in place.
void splitRecords(core::For &loop, Editor &editor);

} // namespace kc::optimisation
