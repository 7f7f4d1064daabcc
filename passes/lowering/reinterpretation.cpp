#include "passes/lowering/reinterpretation.h"

#include "passes/typing/unify.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::lowering {

using core::Type;

static unsigned bitOf(PointerKind kind) { return 1U << static_cast<unsigned>(kind); }

static unsigned pointerKindsIn(const Type &type, PointerKinds &known) {
  if (type.isPointer())
    return bitOf(type.pointer);
  if (!type.data)
    return type.isArray() ? pointerKindsIn(*type.element, known) : 0;
  if (const auto [entry, isNew] = known.try_emplace(type.data, 0); !isNew)
    return entry->second;
  unsigned kinds = 0;
  for (const core::Variable &field : type.data->fields)
    kinds |= pointerKindsIn(*field.type, known);
  return known[type.data] = kinds;
}

bool holdsPointers(const Type &type, PointerKinds &known) {
  return pointerKindsIn(type, known) != 0;
}

bool forgesPointers(const Type &from, const Type &to, bool isWritten, PointerKinds &known) {
  const auto forges = [&](PointerKind held, PointerKind seen) {
    return !typing::converts(held, seen) || (isWritten && !typing::converts(seen, held));
  };
  if (&from == &to)
    return false;
  if (from.isPointer() && to.isPointer())
    return forges(from.pointer, to.pointer) ||
           forgesPointers(*from.element, *to.element, isWritable(to.pointer), known);
  // Layouts differ between targets, so any pointer of the one may lie on any of the other.
  const unsigned fromKinds = pointerKindsIn(from, known);
  const unsigned toKinds = pointerKindsIn(to, known);
  constexpr std::array all{PointerKind::Buffer, PointerKind::Reference, PointerKind::ReadOnly,
                           PointerKind::Immutable};
  for (const PointerKind held : all)
    for (const PointerKind seen : all)
      if ((fromKinds & bitOf(held)) != 0 && (toKinds & bitOf(seen)) != 0 && forges(held, seen))
        return true;
  return false;
}

bool reachesImmutable(std::vector<const Type *> types) {
  llvm::DenseSet<const Type *> seen;
  while (!types.empty()) {
    const Type *type = types.back();
    types.pop_back();
    if (!type || !seen.insert(type).second)
      continue;
    if (type->isPointer() && type->pointer == PointerKind::Immutable)
      return true;
    types.push_back(type->element);
    llvm::append_range(types, type->parameters);
    if (type->data)
      for (const core::Variable &field : type->data->fields)
        types.push_back(field.type);
  }
  return false;
}

} // namespace kc::lowering
