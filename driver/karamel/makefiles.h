// The files that KaRaMeL leaves beside the C, for the builds that go on from there.
#pragma once

#include "driver/command/invocation.h"

namespace kc::driver {

/// Adds those that `build` asks for to `files`, which holds the C.
void addBuildFiles(const BuildOptions &build, std::vector<codegen::OutputFile> &files);

/// The word as a POSIX shell must be given it.
std::string quoteForShell(llvm::StringRef word);

} // namespace kc::driver
