// When the start-up function runs, and what must not run before it.
#pragma once

#include "codegen/naming/names.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::codegen {

/// Whether it may reach code or data that the user's C defines, or do input or output. If not, it
/// can run when the program is loaded.
bool dependsOnClient(const core::Function &startUp);

/// In a program with no `main`, a function that names one of `globals` first tests `flag`, and
/// aborts if start-up has not begun. The initialisers test it too, so a linker that takes their
/// file out of a static archive also takes the start-up function.
struct StartUpGuard {
  StartUpGuard(const core::Program &program, const core::Function *startUp, const Names &names);

  /// Those that the initialisers set.
  llvm::DenseSet<const core::Global *> globals;
  /// Empty if there are none. It is named after an initialiser, which has external linkage, so no
  /// other library of the program can define it.
  std::string flag;
};

} // namespace kc::codegen
