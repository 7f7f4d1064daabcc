// Whether a program could tell that a global's initialiser has not run. A .krml does not say which
// functions are pure, and this must answer for ill-typed code too, so it goes by what is named.
#pragma once

#include "passes/typing/checker.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::lowering {

class StartUpEffects {
public:
  explicit StartUpEffects(typing::Checker &checker) : checker_(checker) {}

  bool mayHaveEffect(typing::Entity &global);

private:
  typing::Checker &checker_;
  llvm::DenseSet<const typing::Entity *> withoutEffect_;
};

} // namespace kc::lowering
