// Where in the source lowering is: the bodies that are being expanded, and what their variables,
// type parameters and positions stand for.
#pragma once

#include "passes/lowering/catalogue.h"

namespace kc::lowering {

struct Frame;

/// What a source variable stands for.
struct Binding {
  enum class Kind : uint8_t { Erased, Local, Constant, Closure };

  Kind kind = Kind::Erased;
  core::LocalId local{};
  /// The function that has the local.
  const core::Function *owner = nullptr;
  /// For a Closure, its address once it has been lifted. For a Local, the preprocessor condition
  /// that its value began with, if any.
  const core::Expr *constant = nullptr;
  /// A `fun` or the name of a `@substitute` function, which is substituted where the variable is
  /// called, and the frame that it was written in.
  const surface::Expr *callee = nullptr;
  Frame *frame = nullptr;
  /// For the copy of a parameter that is assigned, the parameter itself.
  std::optional<core::LocalId> atEntry = std::nullopt;

  /// Null unless it is a `fun`.
  const typing::LambdaInfo *lambda() const;
};

/// One expansion of a body: the function's own, a substituted callee's, or a `fun`'s.
struct Frame {
  const typing::Entity *entity;
  Types typeArguments;
  /// For a `fun`, where the variables that it captures are bound.
  Frame *enclosing = nullptr;
  /// The frame that named this body, or the one that its `fun` is written in.
  const Frame *caller = nullptr;
  uint32_t firstLocal = 0;
  llvm::MutableArrayRef<Binding> bindings;
  /// Code from the prelude takes the position of its call.
  Range borrowedRange;

  const typing::TypedBody &body() const { return entity->body; }
  /// Whether substituting `callee` here would never end.
  bool isInside(const typing::Entity &callee) const {
    return entity == &callee || (caller && caller->isInside(callee));
  }
};

inline const typing::LambdaInfo *Binding::lambda() const {
  return callee->kind == surface::ExprKind::Lambda ? &frame->body().lambdas[callee->annotation]
                                                   : nullptr;
}

/// For one declared function, with those that are lifted out of it.
class Frames {
public:
  Frames(Catalogue &catalogue, Worker &worker) : catalogue_(catalogue), worker_(worker) {}

  /// Null in a generated equality, which has no source.
  Frame *current = nullptr;
  bool inFormula = false;
  bool inOld = false;

  Frame makeFrame(const typing::Entity &entity, Types typeArguments);
  Frame makeFrame(const surface::Lambda &lambda, Frame &enclosing);
  const typing::TypedBody &body() const { return current->body(); }
  Binding &bindingOf(uint32_t local);
  bool inExtractedCode() const { return current->entity->module->extracted; }
  /// Fails once the expansions have made too much code.
  void countSubstitutions(unsigned count, Range range, std::string_view what);

  const core::Type *lowerType(typing::Term *term, Range range);
  const core::Type *typeAt(uint32_t slot, Range range);
  /// For a slot that does not stand for a scalar.
  typing::Term *termAt(uint32_t slot) const {
    return typing::resolved(body().types[slot - scalarCount]);
  }
  const core::Type *typeOf(const surface::Expr &source) {
    return typeAt(typing::TypedBody::indexOf(source), source.range);
  }

  Range at(Range range) const {
    return current && current->borrowedRange.known() ? current->borrowedRange : range;
  }
  ErasedPointers::Site siteAt(Range range) const {
    return {current->entity, current->typeArguments, at(range), catalogue_.types,
            worker_.workspace};
  }
  [[noreturn]] void fail(DiagnosticKind kind, Range range, std::string message);

private:
  Catalogue &catalogue_;
  Worker &worker_;
  unsigned substitutions_ = 0;
};

} // namespace kc::lowering
