// Structural equality: a generated function for each type in code, and spelt out in a formula.
#pragma once

#include "passes/lowering/emitter.h"
#include "passes/lowering/frames.h"

namespace kc::lowering {

class Equality {
public:
  using Expr = core::Expr;
  using Type = core::Type;

  Equality(Catalogue &catalogue, Worker &worker, Frames &frames, Emitter &emitter)
      : catalogue_(catalogue), worker_(worker), builder_(worker.builder), frames_(frames),
        emitter_(emitter) {}

  Expr *equal(Expr *a, Expr *b, Range range);
  /// Gives a generated equality its body. It must be the emitter's function.
  void define(const Instance &instance);

private:
  Expr *caseEqual(const Expr *a, const Expr *b, uint32_t caseIndex, Range range);
  const Instance &equalityOf(const Type *type, Range range);
  Expr *equalInFormula(Expr *a, Expr *b, Range range);
  core::Block returning(Expr *value, Range range);
  void compareElements(core::Function &function, Expr *a, Expr *b, uint64_t length, Range range);
  void compareCases(const Expr *a, const Expr *b, Range range);

  Catalogue &catalogue_;
  Worker &worker_;
  core::Builder &builder_;
  Frames &frames_;
  Emitter &emitter_;
};

} // namespace kc::lowering
