// What a header tells its reader, and their compiler, about pointers beyond their types.
#pragma once

#include "codegen/translate/workspace.h"
#include "passes/facts/facts.h"

namespace kc::codegen {

/// The lines of a comment on a prototype: extents, writes, and what must not overlap. May be empty.
/// The parameters must have their C names.
std::string describeInterface(const Locals &locals, const Facts &facts);

/// The macros before a prototype that tie a buffer to the parameter that counts it. The parameters
/// must have their C names.
std::string accessMacros(const Workspace &work, const core::Function &function, const Facts &facts);

/// The constant length that a prototype may give the parameter, as that of an array.
std::optional<uint64_t> arrayLengthOf(const core::Variable &parameter);

/// The earlier field that counts this one's elements.
std::optional<uint32_t> countingField(const core::DataType &data, uint32_t field);

/// `KC_PURE`, `KC_CONST`, or empty.
llvm::StringRef purityMacro(const Target &target, const core::Function &function);

} // namespace kc::codegen
