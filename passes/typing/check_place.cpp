// Pointers, and what may be changed through them.
#include "passes/typing/checker.h"

namespace kc::typing {

using namespace surface;

Term *Checker::inferPointer(const Expr &expr) { return asPointer(expr, infer(expr)); }

Term *Checker::asPointer(const Expr &expr, Term *type) {
  if (type->kind == TermKind::Pointer || type->kind == TermKind::Error)
    return type;
  if (type->kind == TermKind::Array) {
    const PointerKind kind = reachedThrough(expr);
    addressesFrame_ = true;
    return terms_.pointer(isWritable(kind) ? PointerKind::Buffer : kind, type->element());
  }
  Term *pointer = terms_.pointer(PointerKind::Buffer, unknown());
  if (agree(type, pointer, expr.range))
    return pointer;
  const bool isRecord = type->entity && type->entity->is(DeclKind::Record);
  return fail(expr.range, "expected a pointer, but this is `{}`{}", toString(type),
              isRecord ? "; a record's field is reached with `.`" : "");
}

Term *Checker::inferWritable(const Expr &expr) {
  Term *pointer = inferPointer(expr);
  writesMemory_ = true;
  checkWritable(pointer, expr.range);
  return pointer;
}

void Checker::checkWritable(Term *pointer, Range range) {
  // F* erases the cast that gives back a writable buffer, having proved it right.
  if (pointer->kind == TermKind::Pointer && !isWritable(pointer->pointer) && !extracted())
    report(DiagnosticKind::Immutable, range,
           fmt::format("cannot write through `{}`", toString(pointer)));
}

// An element is annotated with the type of its pointer.
Term *Checker::inferElement(const Expr &place, const Expr &pointer) {
  Term *type = annotate(place, inferPointer(pointer));
  return type->kind == TermKind::Pointer ? type->element() : type;
}

PointerKind Checker::reachedThrough(const Expr &place) {
  switch (place.kind) {
  case ExprKind::Field: {
    // Copies of a boxed value share its fields.
    const Entity *record = typeAt(place.annotation)->entity;
    if (record && record->has(AttributeKind::Boxed) && !extracted())
      return PointerKind::ReadOnly;
    return reachedThrough(*place.as<Field>().base);
  }
  case ExprKind::Ascribe: return reachedThrough(*place.as<Ascribe>().operand);
  case ExprKind::Block: return reachedThrough(*place.as<Block>().items.back());
  case ExprKind::Index:
  case ExprKind::Deref: return typeAt(place.annotation)->pointer;
  default: return PointerKind::Buffer;
  }
}

void Checker::checkMutable(const Expr &place) {
  const auto refuse = [&](std::string_view what, Symbol name, Range declared) {
    report(DiagnosticKind::Immutable, place.range,
           fmt::format("the {} `{}` is not `mutable`", what, name.view()),
           {{declared, "it is declared here"}});
  };
  switch (place.kind) {
  case ExprKind::Index:
  case ExprKind::Deref: return checkWritable(typeAt(place.annotation), place.range);
  case ExprKind::Ascribe: return checkMutable(*place.as<Ascribe>().operand);
  case ExprKind::Field: {
    const auto &field = place.as<Field>();
    const Entity *record = typeAt(field.annotation)->entity;
    if (record && record->has(AttributeKind::Boxed) && !extracted()) {
      report(DiagnosticKind::Immutable, place.range,
             "copies of a `@boxed` value share its fields, so none can be assigned");
      return;
    }
    const auto position =
        record ? environment_.findMember(*record, field.field.name) : std::nullopt;
    if (position && record->is(DeclKind::Record) && !extracted() && !record->module->extracted) {
      const FieldDecl &declared = record->decl->cases.front().fields[*position];
      if (!declared.isMutable)
        return refuse("field", declared.name, declared.range);
    }
    return checkMutable(*field.base);
  }
  case ExprKind::Name:
    if (const Entity *entity = entityOf(place)) {
      const bool external = entity->is(DeclKind::ExternalValue) && !entity->isFunction() &&
                            !entity->has(AttributeKind::IfDef);
      if (!entity->decl->isMutable && !external && !(extracted() && entity->is(DeclKind::Global)))
        refuse("global", entity->name.name, entity->decl->nameRange);
    } else if (Local &local = locals_[place.annotation]; extracted()) {
      local.isMutable = true;
    } else if (!local.isMutable && local.name == place.as<Name>().name.name) {
      refuse(local.isParameter ? "parameter" : "variable", local.name, local.range);
    }
    return;
  default:
    if (!extracted())
      fail(place.range, "this is a value, not a place in memory");
  }
}

} // namespace kc::typing
