// The order in which modules are initialised: each after all that it names, whatever the order of
// the files. Modules that name each other, which only .ir allows, keep the order of the source.
#pragma once

#include "passes/typing/type_resolver.h"

namespace kc::lowering {

/// For each of the sections, its place in that order. Those of a cycle share one.
std::vector<uint32_t> rankSections(llvm::ArrayRef<surface::Module> sections,
                                   const typing::ModuleUses &uses);

} // namespace kc::lowering
