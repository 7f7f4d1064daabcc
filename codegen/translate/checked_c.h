// Declarations with the pointer types and bounds of Checked C, where that dialect is chosen.
#pragma once

#include "codegen/translate/workspace.h"

namespace kc::codegen {

/// A variable's declaration, in three parts. A function's result has its parameters between the
/// name and `after`.
struct Declarator {
  Text before, after;
};

/// Whether the declaration gives checked types to code that is not Checked C.
enum class Interop : bool { No, Yes };

/// Its extent may name only locals that have their C names.
Declarator declaratorOf(Workspace &work, const core::Variable &variable,
                        const Qualifiers &qualifiers, Interop interop = Interop::No);

c::Expr declareVariable(Workspace &work, const core::Variable &variable, llvm::StringRef name,
                        const Qualifiers &qualifiers, Interop interop = Interop::No);

} // namespace kc::codegen
