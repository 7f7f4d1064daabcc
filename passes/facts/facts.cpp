#include "passes/facts/facts.h"

namespace kc {

Facts analysePointers(core::Program &, Context &) { return {}; }

} // namespace kc
