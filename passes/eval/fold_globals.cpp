#include "passes/eval/fold_globals.h"

namespace kc {

void foldGlobals(core::Program &, Context &) {}

} // namespace kc
