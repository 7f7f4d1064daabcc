// Which type parameters of a declaration can change its C. F* turns every index of a type, such as
// a length or a preorder, into a type parameter that cannot. Those phantoms are left out of
// instances and their names, and a declaration that has no others is not generic at all.
#pragma once

#include "passes/typing/type_resolver.h"

#include <llvm/ADT/SmallPtrSet.h>

#include <mutex>

namespace kc::lowering {

/// Whether a type parameter's bit is set; those past the mask all count as set.
constexpr bool hasParameter(uint64_t mask, size_t position) {
  return position >= 64 || (mask >> position & 1) != 0;
}

/// Safe to use from several threads. The answers are a least fixpoint, so they do not depend on who
/// asks first.
class Phantoms {
public:
  /// One bit for each parameter that matters. It checks the body of a function or global.
  uint64_t mattering(typing::Entity &entity, typing::Workspace &workspace);
  /// It checks no body whose signature already says yes.
  bool isGeneric(typing::Entity &entity, typing::Workspace &workspace);

private:
  class Solver;
  struct State {
    uint64_t mask = 0;
    /// Those whose masks were found from this one.
    llvm::SmallPtrSet<typing::Entity *, 2> readers;
  };

  std::mutex mutex_;
  llvm::DenseMap<typing::Entity *, State> states_;
};

} // namespace kc::lowering
