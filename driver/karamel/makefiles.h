// The files that KaRaMeL leaves beside the C, for the builds that go on from there.
#pragma once

#include "driver/command/invocation.h"

namespace kc::driver {

/// Adds a krmlinit_globals that does nothing, where KaRaMeL would have written one and kc has no
/// need to. Clients call it, and makefiles name its files.
void addIdleStartUp(const Compilation &compilation, std::vector<codegen::OutputFile> &files);

/// Adds those that `build` asks for to `files`, which holds the C.
void addBuildFiles(const BuildOptions &build, std::vector<codegen::OutputFile> &files);

/// The word as a POSIX shell must be given it.
std::string quoteForShell(llvm::StringRef word);

} // namespace kc::driver
