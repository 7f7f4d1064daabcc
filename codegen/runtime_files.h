// The embedded runtime files that go with the emitted code.
#pragma once

#include "ast/support/text.h"
#include "codegen/emit.h"

namespace kc::codegen {

/// Whether the header, as `@runtime` names it, is one of kc's rather than one of KaRaMeL's.
inline bool isOwnHeader(llvm::StringRef header) { return startsWith(header, "kc"); }

/// Whether `stem.h` would take the place of a runtime header.
bool isRuntimeStem(llvm::StringRef stem);

/// The given headers where they are embedded, the C that goes with each, and all that those
/// include.
std::vector<OutputFile> runtimeFilesFor(std::vector<llvm::StringRef> headers);

} // namespace kc::codegen
