#include "ast/core/builder.h"

namespace kc::core {

Expr *Builder::integer(const Type *type, Bits value, Range range) {
  Expr *made = expr(ExprKind::Integer, type, range);
  value = wrapTo(type->scalar, value);
  made->isWide = wrapTo(Scalar::I64, value) != value;
  if (made->isWide)
    made->wide = arena.make<Bits>(value);
  else
    made->narrow = static_cast<int64_t>(value);
  return made;
}

Expr *Builder::global(Global &global, Range range) {
  Expr *made = expr(ExprKind::Global, global.variable.type, range);
  made->global = &global;
  return made;
}

Expr *Builder::unary(Operator op, Expr *operand, Range range) {
  Expr *made = expr(ExprKind::Unary, operand->type, range, {operand});
  made->op = op;
  return made;
}

Expr *Builder::negation(Expr *condition) {
  if (condition->kind == ExprKind::Integer)
    return boolean(condition->isInteger(0), condition->range);
  if (condition->kind == ExprKind::Unary)
    return condition->operand(0);
  if (condition->kind != ExprKind::Binary || !isComparison(condition->op))
    return unary(Operator::Not, condition, condition->range);
  // With a NaN, neither `a < b` nor `a >= b` holds.
  const Type &compared = *condition->operand(0)->type;
  if (compared.kind == TypeKind::Scalar && isFloat(compared.scalar))
    return unary(Operator::Not, condition, condition->range);
  constexpr Operator opposites[] = {Operator::NotEqual, Operator::Equal,     Operator::GreaterEqual,
                                    Operator::Greater,  Operator::LessEqual, Operator::Less};
  const Operator opposite =
      opposites[static_cast<unsigned>(condition->op) - static_cast<unsigned>(Operator::Equal)];
  return binary(opposite, condition->operand(0), condition->operand(1), condition->range);
}

Expr *Builder::cast(Expr *operand, const Type *type, Range range) {
  if (operand->type == type)
    return operand;
  if (operand->kind == ExprKind::Integer && type->isInteger()) {
    // What does not fit 31 bits may differ between targets as a size, and is too wide for an `int`
    // literal as a u128.
    const auto varies = [](const Type *t) {
      return t->is(Scalar::USize) || t->is(Scalar::ISize) || t->is(Scalar::U128) ||
             t->is(Scalar::Checked);
    };
    if (operand->bits() <= largestOf(Scalar::I32) || !(varies(type) || varies(operand->type))) {
      Expr *folded = integer(type, operand->bits(), range);
      folded->alternateSpelling = operand->alternateSpelling;
      return folded;
    }
  }
  return expr(ExprKind::Cast, type, range, {operand});
}

Expr *Builder::deref(Expr *pointer, Range range) {
  Expr *made = index(pointer, integer(types.scalar(Scalar::U32), 0, range), range);
  made->alternateSpelling = true;
  return made;
}

Expr *Builder::decay(Expr *array, Range range, PointerKind kind) {
  return expr(ExprKind::Decay, types.pointer(kind, array->type->element), range, {array});
}

Expr *Builder::field(Expr *value, uint32_t field, Range range) {
  Expr *made = expr(ExprKind::Field, value->type->data->fields[field].type, range, {value});
  made->member = field;
  return made;
}

Expr *Builder::isCase(Expr *value, uint32_t caseIndex, Range range) {
  Expr *made = expr(ExprKind::IsCase, types.boolean(), range, {value});
  made->member = caseIndex;
  return made;
}

Expr *Builder::construct(const Type *type, uint32_t caseIndex, llvm::ArrayRef<Expr *> fields,
                         Range range) {
  Expr *made = expr(ExprKind::Construct, type, range, fields);
  made->member = caseIndex;
  return made;
}

Expr *Builder::call(Function &function, llvm::ArrayRef<Expr *> arguments, Range range) {
  Expr *made = expr(ExprKind::Call, function.result().type, range, arguments);
  made->function = &function;
  return made;
}

Expr *Builder::clone(const Expr *original) {
  Expr *copy = expr(original->kind, original->type, original->range, original->operands());
  *copy = *original;
  for (Expr *&operand : copy->operands())
    operand = clone(operand);
  return copy;
}

} // namespace kc::core
