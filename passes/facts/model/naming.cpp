#include "passes/facts/model/naming.h"

#include "ast/core/printer.h"
#include "ast/ir/spelling.h"

namespace kc::facts {

using namespace core;

namespace {

std::string declarationText(const Function &function, const Declaration &declaration) {
  std::string name = ir::spellName(declaration.name.name.view());
  if (declaration.name.module == function.name.module)
    return name;
  return ir::spellModule(declaration.name.module.view()) + "." + name;
}

} // namespace

Expr *placeExpr(Builder &builder, const Layouts &layouts, const Function &function,
                const Source &holder, int64_t position, const Type &wanted) {
  const auto elementOf = [&](Expr *pointer) {
    const int64_t size = layouts.sizeOf(*pointer->type->element);
    const int64_t index = std::exchange(position, position % size) / size;
    if (index == 0)
      return builder.deref(pointer, {});
    return builder.index(pointer, builder.integer(builder.types.scalar(Scalar::U64), index, {}),
                         {});
  };
  Expr *place = pointerExpr(builder, layouts, function, holder);
  if (!place)
    return nullptr;
  if (!holder.isRecord)
    place = elementOf(place);
  while (place->type->isArray() || place->type->isRecordOrTuple()) {
    if (place->type->isArray()) {
      place = elementOf(builder.decay(place, {}));
      continue;
    }
    const uint32_t field = layouts.fieldAt(*place->type->data, position);
    position -= layouts.positionOf(*place->type->data, field);
    place = builder.field(place, field, {});
  }
  const bool matches = place->type == &wanted || (place->type->isPointer() && wanted.isPointer());
  return matches && position == 0 ? place : nullptr;
}

Expr *pointerExpr(Builder &builder, const Layouts &layouts, const Function &function,
                  const Source &source) {
  if (source.kind == Origin::Kind::Parameter)
    return builder.local(function, source.parameter, {});
  if (source.global)
    return builder.global(*const_cast<Global *>(source.global), {});
  if (source.kind != Origin::Kind::Loaded || source.isMany)
    return nullptr;
  return placeExpr(builder, layouts, function, *source.parent, source.position,
                   *source.pointerType);
}

WayName nameOf(const ProgramFacts &tables, const Function &function, const Source &source) {
  if (source.global)
    return {declarationText(function, *source.global), true};
  if (source.kind == Origin::Kind::Parameter)
    return {ir::spellName(function[source.parameter].name.view()), true};
  if (source.kind != Origin::Kind::Loaded)
    return {{}, false};
  Arena arena;
  Builder builder(tables.program.types, arena);
  if (const Expr *pointer = pointerExpr(builder, tables.layouts, function, source))
    return {toString(function, pointer), true};
  return {nameOf(tables, function, *source.parent).text + (source.parent->isRecord ? ".*" : "[..]"),
          false};
}

Expr *withGuardedDivisions(Builder &builder, Expr *size) {
  for (Expr *&operand : size->operands())
    operand = withGuardedDivisions(builder, operand);
  if ((!size->isBinary(Operator::Divide) && !size->isBinary(Operator::Remainder)) ||
      size->operand(1)->kind == ExprKind::Integer)
    return size;
  const auto zero = [&] { return builder.integer(size->type, 0, {}); };
  Expr *isZero = builder.binary(Operator::Equal, builder.clone(size->operand(1)), zero(), {});
  return builder.expr(ExprKind::Conditional, size->type, {}, {isZero, zero(), size});
}

} // namespace kc::facts
