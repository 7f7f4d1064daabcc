// The embedded runtime files that go with the emitted code.
#pragma once

#include "codegen/emit.h"

namespace kc::codegen {

/// The runtime header that every header and source includes.
inline llvm::StringRef baseHeader(const Options &options) {
  return options.assumes64Bits ? "kc_64_bits.h" : "kc.h";
}

/// Whether `stem.h` would take the place of a runtime header.
bool isRuntimeStem(llvm::StringRef stem);

/// The given headers where they are embedded, the C that goes with each, and all that those
/// include.
std::vector<OutputFile> runtimeFilesFor(std::vector<llvm::StringRef> headers);

} // namespace kc::codegen
