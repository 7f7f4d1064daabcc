// Finds the loops and the recursion that may never end.
//
// A proof says only what holds if a loop ends, so the code after an endless loop may be anything.
// C11 (6.8.5p6) and C++ let a compiler assume that a loop with no side effect ends, and so run that
// code. A constant condition is no protection, since the loop may be inlined into another. What is
// not shown to end here therefore gets a side effect in the C.
#pragma once

#include "ast/core/program.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace kc::codegen {

class Termination {
public:
  explicit Termination(const core::Program &program);

  bool mayNotEnd(const core::Function &function, const core::While &loop) const {
    return functions_[function.id].endlessLoops.contains(&loop);
  }
  /// By calls of any function, or by Restarts.
  bool mayRecurseForever(const core::Function &function) const {
    return functions_[function.id].mayRecurseForever;
  }
  /// By calls that stay calls in the C, whether or not they end.
  bool isRecursive(const core::Function &function) const {
    return functions_[function.id].isRecursive;
  }

  struct OfFunction {
    llvm::SmallPtrSet<const core::While *, 2> endlessLoops;
    bool mayRecurseForever = false;
    bool isRecursive = false;
  };

private:
  std::vector<OfFunction> functions_;
};

} // namespace kc::codegen
