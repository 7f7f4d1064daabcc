// Each instance of a generic global is an object of its own. But instances go by the types of the
// core, where some types of the source are one: `tag<u8>` and `tag<u16>` if `tag` does not name its
// parameter, or two that hold no data. A program that could tell is refused.
#pragma once

#include "passes/lowering/type_catalogue.h"

namespace kc::lowering {

/// Call it once all bodies are lowered.
void refuseSharedState(typing::Environment &environment, TypeCatalogue &types,
                       typing::Workspace &workspace);

} // namespace kc::lowering
