// What the two kinds of run-time check share.
#pragma once

#include "ast/core/builder.h"
#include "passes/facts/facts.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::checks {

class Checks {
public:
  Checks(core::Program &program, const Facts &facts, Context &context);

  const Facts &facts;
  core::Builder builder;

  const core::Type *scalar(Scalar kind) const { return builder.types.scalar(kind); }
  core::Expr *asBytes(core::Expr *pointer);
  /// Whether the function may be called before all globals have their values.
  bool runsAtStartUp(const core::Function &function) const {
    return reachedAtStartUp_.contains(&function);
  }

  /// Calls of the functions in kc_checks.h. Sizes and counts are of type u64.
  core::Expr *overlap(core::Expr *a, core::Expr *bytesOfA, core::Expr *b, core::Expr *bytesOfB);
  core::Expr *checkedIndex(core::Expr *index, core::Expr *length, core::Expr *count,
                           const std::string &failure);

  /// As "file:line:column".
  std::string placeOf(Range range) const;
  /// The source text, on one line. Empty in a .krml.
  std::string textOf(Range range) const;

private:
  core::Function &declare(llvm::StringRef name, llvm::ArrayRef<const core::Type *> parameters,
                          const core::Type *result);

  core::Program &program_;
  Context &context_;
  core::Function *overlap_;
  core::Function *checkedIndex_;
  llvm::DenseSet<const Declaration *> reachedAtStartUp_;
};

/// Of what the function's contract asks of its caller.
void checkOnEntry(core::Function &function, Checks &checks);
/// Of each access whose extent is known, and that is not shown to be inside it.
void checkAccesses(core::Function &function, Checks &checks);

} // namespace kc::checks
