// The embedded runtime files that go with the emitted code.
#pragma once

#include "codegen/emit.h"

namespace kc::codegen {

/// Whether `stem.h` would take the place of a runtime header.
bool isRuntimeStem(llvm::StringRef stem);

/// The given headers where they are embedded, the C that goes with each, and all that those
/// include.
std::vector<OutputFile> runtimeFilesFor(std::vector<llvm::StringRef> headers);

} // namespace kc::codegen
