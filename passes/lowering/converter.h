// Turns a value that has been lowered into one of another type: the implicit conversions, `as`, and
// those between arrays and pointers. A null expression is an erased value.
#pragma once

#include "passes/lowering/emitter.h"
#include "passes/lowering/frames.h"

namespace kc::lowering {

/// Whether the literal, or the type of the expression, shows that its value is one of `type`.
bool alwaysFits(const core::Expr &integer, Scalar type);

class Converter {
public:
  using Expr = core::Expr;
  using Type = core::Type;

  Converter(Frames &frames, Emitter &emitter, Worker &worker)
      : frames_(frames), emitter_(emitter), worker_(worker), builder_(worker.builder) {}

  Expr *convert(Expr *value, const Type *type, Range range);
  Expr *cast(Expr *operand, const Type *type, Range range);
  /// Evaluates it for its effects alone.
  void discard(Expr *value);
  /// For the result of what is no place in the source: a write to an array in it goes to a copy.
  Expr *asValue(Expr *value);
  /// An array in memory becomes the list of its elements. Any other value stays as it is.
  Expr *arrayOperand(Expr *value);
  Expr *undefined(const Type *type, Range range);
  Expr *writable(Expr *pointer);

private:
  /// In a formula, an integer that does not fit its new type gives an unknown value.
  Expr *sameNumber(Expr *value, const Type *type, Range range);
  Expr *convertOpaque(Expr *value, const Type *type, Range range);
  /// Refuses or notes a conversion that reads memory as another type; see reinterpretation.h.
  void checkReinterpretation(const Type *from, const Type *to, Range range);
  Expr *pointerToArray(Expr *elements, const Type *array);

  Frames &frames_;
  Emitter &emitter_;
  Worker &worker_;
  core::Builder &builder_;
};

} // namespace kc::lowering
