// Passes a large record to a private function by address, where that saves copying it.
//
// Sound because the callee only reads it, and it cannot change during the call: each argument is a
// constant, a local to which no pointer exists, or memory while the callee writes none. Nothing can
// tell the original from a copy, as the callee never lets out its address.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// Changes parameters' types, so the pointer analysis no longer describes those functions.
void passLargeRecordsByAddress(Editor &editor);

} // namespace kc::optimisation
