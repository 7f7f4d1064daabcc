// How the modules of generated programs are divided among C files.
#pragma once

#include "passes/link/bundle.h"

namespace kc::differential {

/// The top modules of all the programs share `Programs.c`. This says where the lower ones go.
struct FileLayout {
  const char *name;
  /// They keep their exports, in `Lib.c` and `Base.c`. Otherwise they are private.
  bool exports;
  /// They go in `Programs.c` too.
  bool isMerged = false;
  /// Those of `Base.c` are defined in its header.
  bool hasStaticHeader = false;
};

llvm::ArrayRef<FileLayout> fileLayouts();

/// The program's module that has no dot in its name.
std::string topModuleOf(llvm::StringRef program);

void arrangeFiles(llvm::ArrayRef<std::string> programs, const FileLayout &layout,
                  LinkOptions &options);

} // namespace kc::differential
