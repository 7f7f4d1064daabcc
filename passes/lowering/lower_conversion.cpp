// The implicit conversions, and `as`.
#include "passes/lowering/body_lowerer.h"
#include "passes/typing/unify.h"

namespace kc::lowering {

using namespace core;

static bool isAddress(const Type *type) {
  return type->isPointer() || type->kind == TypeKind::String || type->kind == TypeKind::Function;
}

static bool isOpaquePointer(const Type *type) {
  return type->isPointer() && type->element->kind == TypeKind::Any;
}

/// The user's C defines it, and so decides whether it can be cast.
static bool isForeign(const Type *type) {
  return type->data && type->data->kind == DataKind::Foreign;
}

/// Whether a `void *` can carry it on every target.
static bool fitsPointer(const Type *type) {
  return type->is(Scalar::USize) || (type->isInteger() && widthOf(type->scalar) <= 32);
}

Expr *BodyLowerer::undefined(const Type *type, Range range) {
  if (type->isUnit())
    return nullptr;
  if (type->isArray())
    return builder_.expr(ExprKind::ArrayRepeat, type, range, {undefined(type->element, range)});
  return builder_.expr(ExprKind::Undefined, type, range);
}

Expr *BodyLowerer::writable(Expr *pointer) {
  if (!pointer || isWritable(pointer->type->pointer))
    return pointer;
  return builder_.cast(pointer, builder_.types.pointer(PointerKind::Buffer, pointer->type->element),
                       pointer->range);
}

Expr *BodyLowerer::convert(Expr *value, const Type *type, Range range) {
  if (value && value->type == type)
    return value;
  range = at(range);
  if (type->isUnit()) {
    discard(value);
    return nullptr;
  }
  if (!value || value->kind == ExprKind::Undefined)
    return undefined(type, range);
  if (value->kind == ExprKind::Null && isAddress(type))
    return builder_.expr(ExprKind::Null, type, value->range);
  if (inFormula_ && value->type->isInteger() && type->isInteger())
    return builder_.cast(value, type, range);
  if (value->type->isArray() && type->isPointer())
    value = emitter_.decay(value);
  if (value->type->isPointer() && value->type->element == type->element &&
      type->kind != TypeKind::Function) {
    if (type->isArray())
      return emitter_.readElements(value, type);
    return isWritable(type->pointer) ? writable(value) : value;
  }
  return convertOpaque(value, type, range);
}

// Typing lets `any` pass for every type; only some of them have a C conversion.
Expr *BodyLowerer::convertOpaque(Expr *value, const Type *type, Range range) {
  const bool opaque = isOpaquePointer(value->type) || isOpaquePointer(type);
  const bool pointers = value->type->isPointer() && type->isPointer();
  const auto castable = [](const Type *each) { return isAddress(each) || isForeign(each); };
  if (pointers || (opaque && castable(value->type) && castable(type)))
    return builder_.cast(value, type, range);
  if (opaque && (fitsPointer(value->type) || fitsPointer(type)))
    return builder_.cast(builder_.cast(value, scalar(Scalar::USize), range), type, range);
  fail(DiagnosticKind::Type, range,
       fmt::format("`{}` cannot be converted to `{}`", toString(*value->type), toString(*type)));
}

/// The kinds of the pointers that a value holds in its own bytes, as a bit for each.
static unsigned pointerKindsIn(const Type &type) {
  if (type.isPointer())
    return 1U << static_cast<unsigned>(type.pointer);
  unsigned kinds = type.isArray() ? pointerKindsIn(*type.element) : 0;
  if (type.data)
    for (const Variable &field : type.data->fields)
      kinds |= pointerKindsIn(*field.type);
  return kinds;
}

/// Whether reading elements of one type as another could give an `ibuf`, or a writable pointer,
/// that they did not hold. Writes through the new pointer go the other way.
static bool forgesPointers(const Type &from, const Type &to, bool isWritten) {
  if (&from == &to)
    return false;
  if (from.isPointer() && to.isPointer())
    return !typing::converts(from.pointer, to.pointer) ||
           (isWritten && !typing::converts(to.pointer, from.pointer)) ||
           forgesPointers(*from.element, *to.element, isWritable(to.pointer));
  // Layouts differ between targets, so any pointer of the one may lie on any of the other.
  const unsigned fromKinds = pointerKindsIn(from);
  const unsigned toKinds = pointerKindsIn(to);
  const auto has = [](unsigned kinds, PointerKind kind) {
    return (kinds >> static_cast<unsigned>(kind) & 1) != 0;
  };
  constexpr std::array all{PointerKind::Buffer, PointerKind::Reference, PointerKind::ReadOnly,
                           PointerKind::Immutable};
  for (const PointerKind held : all)
    for (const PointerKind seen : all)
      if (has(fromKinds, held) && has(toKinds, seen) &&
          (!typing::converts(held, seen) || (isWritten && !typing::converts(seen, held))))
        return true;
  return false;
}

Expr *BodyLowerer::lowerCast(const surface::Cast &cast, Range range) {
  const Type *type = typeOf(cast);
  const bool extracted = frame_->entity->module->extracted;
  Expr *operand = value(*cast.operand);
  if (!operand && !type->isUnit() && !isOpaquePointer(type) && !extracted)
    fail(DiagnosticKind::Type, range,
         fmt::format("`unit` cannot be converted to `{}`", toString(*type)));
  if (!operand || operand->type == type || operand->kind == ExprKind::Undefined ||
      operand->kind == ExprKind::Null)
    return convert(operand, type, range);
  if (operand->type->isArray() && type->isPointer())
    operand = emitter_.decay(operand);

  const Type *from = operand->type;
  if (!extracted && from->isPointer() && type->isPointer() &&
      forgesPointers(*from->element, *type->element, isWritable(type->pointer)))
    fail(DiagnosticKind::Immutable, range,
         fmt::format("`as` cannot make `{}` from `{}`: the pointers in it differ in who may write",
                     toString(*type), toString(*from)));
  if (from->isInteger() && type->is(Scalar::Bool))
    return builder_.binary(Operator::NotEqual, operand, builder_.integer(from, 0, range), range);
  const bool numbers =
      from->kind == TypeKind::Scalar && type->kind == TypeKind::Scalar && !type->is(Scalar::Bool);

  const bool readsText = from->kind == TypeKind::String && type->isPointer() &&
                         (!isWritable(type->pointer) || extracted);
  const bool makesText = from->isPointer() && type->kind == TypeKind::String &&
                         (extracted || frame_->entity->module->builtIn);
  const bool toNumber = from->isPointer() && type->is(Scalar::USize);
  if (from->kind == TypeKind::String && type->isPointer() && !readsText)
    fail(DiagnosticKind::Immutable, range, "a string may not be written; cast it to a `cbuf`");
  if (numbers || readsText || makesText || toNumber)
    return builder_.cast(operand, type, range);
  return convert(operand, type, range);
}

} // namespace kc::lowering
