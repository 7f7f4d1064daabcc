// Runs the emitted C, and compares it with the evaluator.
#pragma once

#include "test/differential/check.h"

namespace kc::differential {

struct Toolchain {
  const char *name;
  const char *compiler;
  const char *flags;
};

/// A kind of C that kc can write.
struct Flavour {
  const char *name;
  /// Those of kc-krml, if they start with `-f`.
  const char *kcFlags;
  const char *language = "-std=c11";

  /// Some types then have other sizes than in the evaluator.
  bool changesSizes() const {
    return llvm::StringRef(kcFlags).contains("-fnoshort-enums") ||
           llvm::StringRef(language).contains("KRML_VERIFIED_UINT128");
  }
};

/// Their lengths, and that of fileLayouts(), have no common factor. So taking each in turn gives
/// every combination.
llvm::ArrayRef<Toolchain> toolchains();
llvm::ArrayRef<Flavour> flavours();

struct Build {
  const Toolchain &toolchain;
  const Flavour &flavour;
  const FileLayout &layout;
  unsigned analysisLimit = 0;
};

struct Sample {
  uint64_t seed;
  std::string program;
  /// What the evaluator gave. With none, the C need only run to its end.
  std::optional<uint64_t> trace;
};

/// Compiles the programs together, in a few C files, since starting a compiler costs as much as a
/// small program. It must build with no warning but the known ones, and give each trace. A failure
/// has a line for each program at fault, which ends with its module's name where that can be told.
/// A program that has a `main` must come alone.
Verdict checkC(llvm::ArrayRef<Sample> samples, const Build &build);

} // namespace kc::differential
