#include "passes/facts/model/naming.h"

#include "ast/ir/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kc::facts {

using namespace core;

namespace {

const Expr *withoutFormulaCasts(const Expr *expr) {
  while (expr->kind == ExprKind::Decay ||
         (expr->kind == ExprKind::Cast && expr->type->is(Scalar::Int)))
    expr = expr->operand(0);
  return expr;
}

/// Higher binds tighter. Operators that are rare in extents always get parentheses.
int tightnessOf(const Expr *expr) {
  if (expr->kind == ExprKind::Cast || expr->kind == ExprKind::Unary ||
      (expr->kind == ExprKind::Index && expr->alternateSpelling))
    return 3;
  if (expr->kind != ExprKind::Binary)
    return 4;
  if (expr->op == Operator::Add || expr->op == Operator::Subtract)
    return 1;
  return isArithmetic(expr->op) ? 2 : 0;
}

std::string declarationText(const Function &function, const Declaration &declaration) {
  std::string name = ir::spellName(declaration.name.name.view());
  if (declaration.name.module == function.name.module)
    return name;
  return ir::spellModule(declaration.name.module.view()) + "." + name;
}

} // namespace

std::string textOf(const Function &function, const Expr *expr,
                   llvm::ArrayRef<llvm::StringRef> localNames) {
  expr = withoutFormulaCasts(expr);
  const auto inner = [&](const Expr *part, int needed) {
    const std::string text = textOf(function, part, localNames);
    return tightnessOf(withoutFormulaCasts(part)) < needed ? "(" + text + ")" : text;
  };
  const auto operand = [&](size_t i, int needed) { return inner(expr->operand(i), needed); };
  const auto applied = [&](std::string_view name) {
    std::vector<std::string> arguments;
    for (size_t i = 0; i < expr->operandCount; ++i)
      arguments.push_back(operand(i, 0));
    return fmt::format("{}({})", name, fmt::join(arguments, ", "));
  };
  switch (expr->kind) {
  case ExprKind::Integer: return formatInteger(expr->type->scalar, expr->bits());
  case ExprKind::Null: return "null";
  case ExprKind::Local:
    return indexOf(expr->local) < localNames.size()
               ? localNames[indexOf(expr->local)].str()
               : ir::spellName(function[expr->local].name.view());
  case ExprKind::Global: return declarationText(function, *expr->global);
  case ExprKind::Index:
    return expr->alternateSpelling ? "*" + operand(0, 4)
                                   : fmt::format("{}[{}]", operand(0, 4), operand(1, 0));
  case ExprKind::Field: {
    const Expr *record = expr->operand(0);
    const std::string field = ir::spellMember(expr->field().name.view());
    if (record->kind == ExprKind::Index && record->alternateSpelling)
      return inner(record->operand(0), 4) + "->" + field;
    return operand(0, 4) + "." + field;
  }
  case ExprKind::Unary: return fmt::format("{}{}", nameOf(expr->op), operand(0, 4));
  case ExprKind::Binary: {
    const int tightness = tightnessOf(expr);
    return fmt::format("{} {} {}", operand(0, std::max(tightness, 1)), nameOf(expr->op),
                       operand(1, tightness + 1));
  }
  case ExprKind::Conditional:
    return fmt::format("if {} then {} else {} end", operand(0, 0), operand(1, 0), operand(2, 0));
  case ExprKind::Cast: return fmt::format("{} as {}", operand(0, 4), toString(*expr->type));
  case ExprKind::Old: return fmt::format("old({})", operand(0, 0));
  case ExprKind::Span:
    return fmt::format("{}[{} : {}]", operand(0, 4), operand(1, 0), operand(2, 0));
  case ExprKind::Call: return applied(declarationText(function, *expr->function));
  case ExprKind::Offset: return applied("offset");
  case ExprKind::Valid: return applied("valid");
  case ExprKind::ValidBytes: return applied("valid_bytes");
  case ExprKind::Disjoint: return applied("disjoint");
  case ExprKind::EqOrDisjoint: return applied("eq_or_disjoint");
  default: return "...";
  }
}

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
    return {textOf(function, pointer), true};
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
