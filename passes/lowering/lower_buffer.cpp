// The built-ins that make, change and release buffers.
#include "ast/core/walk.h"
#include "ast/support/limits.h"
#include "passes/lowering/body_lowerer.h"

namespace kc::lowering {

using namespace core;
using surface::Builtin;

static std::string_view operandKinds(Builtin builtin) {
  switch (builtin) {
  case Builtin::Realloc:
  case Builtin::Fill: return "wei";
  case Builtin::Offset: return "pi";
  case Builtin::Wipe: return "wi";
  case Builtin::Sub: return "pii";
  case Builtin::Blit: return "piwii";
  case Builtin::Difference: return "pp";
  default: return "w";
  }
}

llvm::SmallVector<Expr *, 5> BodyLowerer::bufferOperands(surface::Exprs arguments,
                                                         std::string_view kinds) {
  llvm::SmallVector<Expr *, 5> values(arguments.size());
  emitter_.inOrder(values, [&](size_t i) {
    if (kinds[i] == 'i')
      return integer(*arguments[i]);
    if (kinds[i] == 'e')
      return valueAs(*arguments[i], values[0] ? values[0]->type->element : builder_.types.unit());
    return kinds[i] == 'w' ? converter_.writable(pointer(*arguments[i])) : pointer(*arguments[i]);
  });
  if (!llvm::is_contained(values, nullptr))
    return values;
  for (Expr *operand : values)
    converter_.discard(operand);
  return {};
}

Expr *BodyLowerer::lowerBuiltin(const surface::Call &call, const typing::Use &use, Range range) {
  const Builtin builtin = use.builtin;
  if (surface::isFormulaOnly(builtin))
    return lowerPredicate(call, builtin, range);
  if (builtin <= Builtin::MallocUninit)
    return lowerAllocation(call, builtin, range);
  if (builtin == Builtin::Undefined)
    return converter_.undefined(frames_.typeOf(call), range);
  if (builtin == Builtin::SizeOf) {
    const Type *measured = frames_.lowerType(use.typeArguments.front(), range);
    catalogue_.types.requireDefined(measured, range);
    if (measured->isUnit())
      return builder_.integer(frames_.typeOf(call), 0, range);
    Expr *size = builder_.expr(ExprKind::SizeOf, frames_.typeOf(call), range);
    size->measured = measured;
    return size;
  }

  const auto values = bufferOperands(call.arguments, operandKinds(builtin));
  if (values.empty() && builtin == Builtin::Difference)
    frames_.fail(DiagnosticKind::Unsupported, range,
                 "pointers to values that hold no data are erased, so they have no distance");
  if (values.empty())
    return nullptr;
  const Type *element = values[0]->type->element;
  if (builtin != Builtin::Free && builtin != Builtin::Unconst)
    catalogue_.types.requireDefined(element, range);
  if (builtin == Builtin::Realloc || builtin == Builtin::Fill)
    requireBufferElement(element, range);

  switch (builtin) {
  case Builtin::Offset:
  case Builtin::Sub: {
    const PointerKind kind = values[0]->type->pointer;
    // The core does not evaluate the length of a slice.
    auto parts = values;
    if (builtin == Builtin::Sub && hasEffect(parts[2]) && !frames_.inFormula)
      for (Expr *&part : parts)
        part = emitter_.stabilise(part);
    return builder_.expr(
        builtin == Builtin::Sub ? ExprKind::Slice : ExprKind::Offset,
        builder_.types.pointer(isWritable(kind) ? PointerKind::Buffer : kind, element), range,
        parts);
  }
  case Builtin::Difference:
    return builder_.expr(ExprKind::Difference, frames_.typeOf(call), range, values);
  case Builtin::Unconst: return values[0];
  case Builtin::Realloc: {
    const LocalId grown = emitter_.addTemporary(frames_.typeOf(call), range);
    emitter_.emit(Reallocate{range, grown, values[0], values[1], values[2]});
    return emitter_.read(grown, range);
  }
  case Builtin::Free: emitter_.emit(Free{range, values[0]}); break;
  case Builtin::Fill: emitter_.emit(Fill{range, values[0], values[1], values[2]}); break;
  case Builtin::Wipe: emitter_.emit(Wipe{range, values[0], values[1]}); break;
  default:
    if (values[2]->type->element != element)
      frames_.fail(DiagnosticKind::Type, range,
                   "`blit` copies between buffers with one element type");
    emitter_.emit(Blit{range, values[0], values[1], values[2], values[3], values[4]});
  }
  return nullptr;
}

void BodyLowerer::requireBufferElement(const Type *element, Range range) {
  catalogue_.types.requireDefined(element, range);
  if (element->isArray())
    frames_.fail(DiagnosticKind::Unsupported, range,
                 "the elements of a buffer cannot be arrays; put each in a record");
}

Storage BodyLowerer::stackStorage() const {
  return function_.kind == FunctionKind::Initializer && frameDepth_ == 0 ? Storage::Static
                                                                         : Storage::Stack;
}

Expr *BodyLowerer::lowerAllocation(const surface::Call &call, Builtin builtin, Range range) {
  const Type *type = frames_.typeOf(call);
  const bool filled = call.arguments.size() == 2;
  std::array<Expr *, 2> parts{};
  emitter_.inOrder(parts, [&](size_t i) -> Expr * {
    if (i == 1)
      return integer(*call.arguments.back());
    return filled ? valueAs(*call.arguments.front(), type->isUnit() ? type : type->element)
                  : nullptr;
  });
  if (type->isUnit()) {
    converter_.discard(parts[1]);
    return nullptr;
  }
  // C cannot declare so long an array. With a variable length, it costs nothing unless it is
  // reached.
  if (builtin <= Builtin::CreateUninit && stackStorage() == Storage::Stack &&
      parts[1]->kind == ExprKind::Integer && parts[1]->bits() > limits::arrayLength) {
    const LocalId length =
        function_.addLocal({.name = catalogue_.environment.context.symbols.intern("length"),
                            .type = parts[1]->type,
                            .range = range});
    emitter_.declare(length, parts[1], range);
    parts[1] = emitter_.read(length, range);
  }
  Expr *fill = parts[0] && parts[0]->kind != ExprKind::Undefined ? parts[0] : nullptr;
  return allocate(type, builtin <= Builtin::CreateUninit ? stackStorage() : Storage::Heap, fill, {},
                  parts[1], range);
}

Expr *BodyLowerer::lowerList(const surface::List &list, Range range) {
  if (list.listKind == surface::ListKind::Array)
    return lowerArray(list, range);
  const Type *type = frames_.typeOf(list);
  const Storage storage = list.listKind == surface::ListKind::Heap ? Storage::Heap : stackStorage();
  if (list.listKind == surface::ListKind::Immutable && storage != Storage::Static &&
      !type->isUnit())
    return lowerTable(list, type);
  const auto elements = builder_.arena.array<Expr *>(list.elements.size());
  emitter_.inOrder(elements, [&](size_t i) {
    return valueAs(*list.elements[i], type->isUnit() ? type : type->element);
  });
  if (type->isUnit())
    return nullptr;
  return allocate(type, storage, nullptr, elements,
                  builder_.integer(scalar(Scalar::U32), elements.size(), range), range);
}

Expr *BodyLowerer::allocate(const Type *type, Storage storage, Expr *fill,
                            llvm::MutableArrayRef<Expr *> elements, Expr *count, Range range) {
  requireBufferElement(type->element, range);
  if (storage == Storage::Stack)
    ++emitter_.frameObjects;
  const LocalId buffer = emitter_.addTemporary(type, range);
  emitter_.emit(Allocate{range, buffer, storage, fill, elements, count});
  return emitter_.read(buffer, range);
}

} // namespace kc::lowering
