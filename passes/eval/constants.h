// Finds the expressions of a body that have one value in every run.
#pragma once

#include "ast/core/builder.h"

#include <functional>

namespace kc::eval {

class Constants {
public:
  /// Evaluates an expression that names no local, and writes its value. Null if it is no constant.
  using Compute = std::function<core::Expr *(const core::Expr &)>;

  Constants(const core::Function &function, core::Builder &builder, Compute compute)
      : function_(function), builder_(builder), compute_(std::move(compute)) {}

  /// A static initialiser with the value of `expr`, or null. It sees through immutable locals, and
  /// leaves to the C compiler the arithmetic that depends on the target.
  core::Expr *find(core::Expr *expr) { return find(expr, true); }
  /// The same where nothing needs a constant, so that it is not worth running a call.
  core::Expr *findCheaply(core::Expr *expr) { return find(expr, false); }

private:
  core::Expr *find(core::Expr *expr, bool runCalls);
  core::Expr *withoutLocals(const core::Expr &expr, bool runCalls);
  core::Expr *valueOfLocal(core::LocalId local, bool runCalls);
  core::Expr *forTarget(const core::Expr *expr);
  core::Expr *withOperands(const core::Expr &expr, llvm::ArrayRef<core::Expr *> operands);

  const core::Function &function_;
  core::Builder &builder_;
  Compute compute_;

  struct Definition {
    core::Expr *value = nullptr;
    core::Expr *constant = nullptr;
    bool triedCheaply = false;
    bool triedWithCalls = false;
  };
  /// By local, and empty until one is needed.
  std::vector<Definition> definitions_;
};

} // namespace kc::eval
