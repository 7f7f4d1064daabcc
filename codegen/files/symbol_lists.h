// The lists of symbols that KaRaMeL writes on request.
#pragma once

#include "codegen/emit.h"
#include "codegen/translate/target.h"

namespace kc::codegen {

/// `libX.def`: the public functions, for a Windows linker.
OutputFile exportList(const Target &target);

/// Macros from each name that a module's own prefix would give to the one that its bundle gave.
OutputFile renamings(const Target &target);

} // namespace kc::codegen
