#include "passes/facts/spelling.h"

#include "ast/ir/spelling.h"

#include <fmt/format.h>

namespace kc::facts {

using namespace core;

namespace {

/// The place of type `wanted` that lies `position` bytes into what `holder` points to, or is.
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

std::string operandText(const Function &function, const Expr *expr, int needed) {
  const std::string text = textOf(function, expr);
  return tightnessOf(withoutFormulaCasts(expr)) < needed ? "(" + text + ")" : text;
}

std::string declarationText(const Function &function, const Declaration &declaration) {
  std::string name = ir::spellName(declaration.name.name.view());
  if (declaration.name.module == function.name.module)
    return name;
  return ir::spellModule(declaration.name.module.view()) + "." + name;
}

} // namespace

std::string textOf(const Function &function, const Expr *expr) {
  expr = withoutFormulaCasts(expr);
  const auto operand = [&](size_t i, int needed) {
    return operandText(function, expr->operand(i), needed);
  };
  const auto applied = [&](std::string_view name) {
    std::vector<std::string> arguments;
    for (size_t i = 0; i < expr->operandCount; ++i)
      arguments.push_back(operand(i, 0));
    return fmt::format("{}({})", name, fmt::join(arguments, ", "));
  };
  switch (expr->kind) {
  case ExprKind::Integer: return formatInteger(expr->type->scalar, expr->bits());
  case ExprKind::Null: return "null";
  case ExprKind::Local: return ir::spellName(function[expr->local].name.view());
  case ExprKind::Global: return declarationText(function, *expr->global);
  case ExprKind::Index:
    return expr->alternateSpelling ? "*" + operand(0, 4)
                                   : fmt::format("{}[{}]", operand(0, 4), operand(1, 0));
  case ExprKind::Field: {
    const Expr *record = expr->operand(0);
    const std::string field = ir::spellMember(expr->field().name.view());
    if (record->kind == ExprKind::Index && record->alternateSpelling)
      return operandText(function, record->operand(0), 4) + "->" + field;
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

Expr *Speller::entry(const Atom &atom) {
  const EntryPlace &place = *atom.place;
  if (!place.holder)
    return walk_.builder.local(*walk_.function, place.parameter, {});
  const bool isImmutable =
      place.holder->isRecord && !(*walk_.function)[place.parameter].addressTaken;
  if (!isImmutable && at_ == At::Here)
    return nullptr;
  if (!isImmutable && at_ == At::HereWithMemory) {
    if (place.holder->kind != Origin::Kind::Parameter || place.holder->isRecord)
      return nullptr;
    const Value address = walk_.moved(walk_.memory.pointerTo(*place.holder->self), place.position);
    if (walk_.memory.load(address, *place.type, &atom).number.asAtom() != &atom)
      return nullptr;
    // The program will now read it, which the summary must say.
    Source &holder = *place.holder->self;
    holder.use.reads = true;
    walk_.footprintOf(holder).include(
        {place.position, place.position + walk_.layouts.sizeOf(*place.type)}, walk_.flow.path, {},
        walk_.prover);
  }
  return placeExpr(walk_.builder, walk_.layouts, *walk_.function, *place.holder, place.position,
                   *place.type);
}

Expr *Speller::atom(const Atom &atom) {
  Expr *made = nullptr;
  const bool isParameter = atom.place && !atom.place->holder;
  const bool isNamed = at_ != At::Entry && !isParameter && walk_.scopes.isVisible(atom.name) &&
                       (at_ != At::Anywhere || !(*walk_.function)[*atom.name].name.empty());
  if (isNamed) {
    made = walk_.builder.local(*walk_.function, *atom.name, {});
  } else if (atom.kind == Atom::Kind::Entry) {
    made = entry(atom);
  } else if (atom.isDerived()) {
    // Terms round down and formulas towards zero, and code that runs needs the exact value.
    const bool runs = at_ == At::Here || at_ == At::HereWithMemory;
    if (runs && atom.kind == Atom::Kind::Quotient && !walk_.flow.atMost(0, atom.dividend()))
      return nullptr;
    Builder &builder = walk_.builder;
    Expr *first = expr(atom.first);
    Expr *second = first ? expr(atom.second) : nullptr;
    if (second && atom.kind == Atom::Kind::Quotient)
      made = builder.binary(Operator::Divide, first, second, {});
    else if (second)
      made = builder.expr(
          ExprKind::Conditional, type_, {},
          {builder.binary(Operator::Less, builder.clone(first), builder.clone(second), {}), first,
           second});
  }
  return made ? walk_.builder.cast(made, type_, {}) : nullptr;
}

/// Without the sign of its coefficient.
Expr *Speller::product(const Monomial &monomial) {
  const int64_t magnitude = std::abs(monomial.coefficient);
  Expr *made = magnitude == 1 ? nullptr : walk_.builder.integer(type_, magnitude, {});
  for (const Atom *factor : {monomial.older, monomial.newer}) {
    if (!factor)
      continue;
    Expr *spelled = atom(*factor);
    if (!spelled)
      return nullptr;
    made = made ? walk_.builder.binary(Operator::Multiply, made, spelled, {}) : spelled;
  }
  return made;
}

Expr *Speller::expr(Term term) {
  if (!term.known() || term.constant() == INT64_MIN)
    return nullptr;
  Builder &builder = walk_.builder;
  Expr *sum = nullptr;
  // What is added comes first, so that no part of the sum is below the whole.
  for (const Operator op : {Operator::Add, Operator::Subtract}) {
    const auto append = [&](Expr *part) { sum = sum ? builder.binary(op, sum, part, {}) : part; };
    const auto belongs = [&](int64_t value) { return op == Operator::Add ? value > 0 : value < 0; };
    for (const Monomial &monomial : llvm::reverse(term.monomials())) {
      if (!belongs(monomial.coefficient))
        continue;
      Expr *part = product(monomial);
      if (!part)
        return nullptr;
      append(part);
    }
    if (belongs(term.constant()))
      append(builder.integer(type_, std::abs(term.constant()), {}));
    if (!sum)
      sum = builder.integer(type_, 0, {});
  }
  return sum;
}

Expr *Speller::span(const Source &way, Span bytes) {
  Expr *pointer = pointerExpr(walk_.builder, walk_.layouts, *walk_.function, way);
  if (!pointer)
    return nullptr;
  const auto elements = [&](Term term) {
    return expr(walk_.algebra.exactQuotient(term, walk_.layouts.sizeOf(*way.element)));
  };
  Expr *start = elements(bytes.start);
  Expr *length = elements(walk_.algebra.subtract(bytes.end, bytes.start));
  if (!start || !length)
    return nullptr;
  return walk_.builder.expr(ExprKind::Span, pointer->type, {}, {pointer, start, length});
}

std::string Speller::text(Term term) {
  const Expr *spelled = expr(term);
  return spelled ? textOf(*walk_.function, spelled) : std::string();
}

std::optional<Extent> Speller::extent(Term bytes, const Type &element) {
  if (bytes.isConstant() && bytes.constant() < 0)
    return std::nullopt;
  const Term count = walk_.algebra.exactQuotient(bytes, walk_.layouts.sizeOf(element));
  const bool inBytes = element.kind == TypeKind::Any || !count.known();
  if (inBytes && !Layouts::hasExactSize(element))
    return std::nullopt;
  Extent made;
  made.kind = inBytes ? Extent::Kind::ByteCount : Extent::Kind::Count;
  made.size = expr(inBytes ? bytes : count);
  return made.size ? std::optional(made) : std::nullopt;
}

std::optional<Extent> Speller::bounds(const Window &window, const Type &element) {
  if (!window.base || !(at_ == At::Entry ? walk_.function->isParameter(*window.base)
                                         : walk_.scopes.isVisible(window.base)))
    return std::nullopt;
  Expr *base = walk_.builder.local(*walk_.function, *window.base, {});
  std::optional<Extent> made =
      extent(walk_.algebra.subtract(window.span.end, window.span.start), element);
  if (!made || made->kind != Extent::Kind::Count || base->type->element != &element)
    return std::nullopt;
  made->kind = Extent::Kind::Bounds;
  made->base = base;
  return made;
}

} // namespace kc::facts
