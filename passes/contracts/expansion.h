// Replaces `spec` calls and `let`s by what they stand for, and brings locations to their normal
// forms. A formula keeps its value: one that cannot be substituted stays behind a `let`.
#pragma once

#include "ast/core/builder.h"
#include "passes/contracts/specs.h"

namespace kc::contracts {

/// Thrown where the formulas of one function pass a limit.
struct TooLarge {
  Range range;
};

class Expander {
public:
  Expander(core::Function &function, const Specs &specs, core::Builder &builder)
      : function_(function), specs_(specs), builder_(builder) {}

  /// Each gives a new tree.
  core::Expr *formula(const core::Expr *source);
  core::Expr *location(const core::Expr *source);

private:
  struct Binding {
    core::LocalId source;
    /// Null for the variable of a quantifier.
    core::Expr *value = nullptr;
    bool isSmall = false;
    /// It would have another value inside `old`.
    bool dependsOnState = false;
    /// The local that holds it, once some use cannot be replaced.
    std::optional<core::LocalId> kept;
  };
  using Bindings = llvm::SmallDenseMap<uint32_t, Binding, 4>;
  /// The variables of the function, or of one expansion of a spec.
  struct Frame {
    const core::Function &owner;
    Bindings bindings;
  };

  core::Expr *place(const core::Expr *source);
  core::Expr *variable(const core::Expr *source, bool isAddressed);
  core::Expr *call(const core::Expr *source);
  core::Expr *quantifier(const core::Expr *source);
  core::Expr *copyNode(const core::Expr *source);
  core::Expr *simplified(core::Expr *node) const;
  Binding binding(core::LocalId source, core::Expr *value) const;
  core::LocalId keep(Binding &binding);
  core::Expr *underLet(const Binding &binding, core::Expr *body, Range range);
  bool dependsOnState(const core::Expr *value, bool isAddressed) const;
  void spend(size_t nodes, Range range);

  core::Function &function_;
  const Specs &specs_;
  core::Builder &builder_;
  Frame outermost_{function_, Bindings()};
  Frame *frame_ = &outermost_;
  bool inOld_ = false;
  unsigned depth_ = 0;
  size_t addedNodes_ = 0;
};

} // namespace kc::contracts
