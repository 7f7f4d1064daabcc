// Runs the emitted C, and compares it with the evaluator.
#pragma once

#include "test/differential/check.h"

namespace kc::differential {

struct Toolchain {
  const char *name;
  const char *compiler;
  const char *flags;
};

llvm::ArrayRef<Toolchain> toolchains();

struct Sample {
  std::string program;
  /// What the evaluator gave.
  uint64_t trace;
};

/// Compiles the programs together, as one C file, since starting a compiler costs as much as a
/// small program. It must build with no warning, and give each trace.
Verdict checkC(llvm::ArrayRef<Sample> samples, const Settings &settings,
               const Toolchain &toolchain);

} // namespace kc::differential
