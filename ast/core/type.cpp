#include "ast/core/type.h"

#include "ast/support/limits.h"

#include <fmt/format.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace kc::core {

uint32_t DataType::caseOfField(uint32_t field) const {
  const auto found = std::partition_point(cases.begin(), cases.end(), [&](const Case &c) {
    return c.firstField + c.fieldCount <= field;
  });
  return static_cast<uint32_t>(found - cases.begin());
}

TypeTable::TypeTable()
    : unit_{.kind = TypeKind::Unit}, string_{.kind = TypeKind::String}, any_{.kind =
                                                                                 TypeKind::Any} {
  for (unsigned i = 0; i < scalarCount; ++i)
    scalars_[i] = {.kind = TypeKind::Scalar, .scalar = static_cast<Scalar>(i)};
  for (size_t kind = 0; kind < scalarPointers_.size(); ++kind)
    for (unsigned i = 0; i < scalarCount; ++i)
      scalarPointers_[kind][i] = {.kind = TypeKind::Pointer,
                                  .pointer = static_cast<PointerKind>(kind),
                                  .parts = 2,
                                  .element = &scalars_[i]};
}

unsigned TypeTable::ByStructure::getHashValue(const Type *type) {
  return static_cast<unsigned>(llvm::hash_combine(type->kind, type->pointer, type->length,
                                                  type->element, type->parameters, type->data));
}

bool TypeTable::ByStructure::isEqual(const Type *a, const Type *b) {
  const auto isMarker = [](const Type *t) { return t == getEmptyKey() || t == getTombstoneKey(); };
  if (isMarker(a) || isMarker(b))
    return a == b;
  return a->kind == b->kind && a->pointer == b->pointer && a->length == b->length &&
         a->element == b->element && a->parameters == b->parameters && a->data == b->data;
}

const Type *TypeTable::intern(const Type &type) {
  const std::lock_guard lock(mutex_);
  if (const auto found = interned_.find(&type); found != interned_.end())
    return *found;
  Type *stored = arena_.make<Type>(type);
  stored->parameters = arena_.copy(type.parameters);
  const auto count = [&](const Type *part) {
    stored->parts = std::min(stored->parts + part->parts, limits::typeSize + 1);
  };
  llvm::for_each(type.data ? type.data->typeArguments : type.parameters, count);
  if (type.element)
    count(type.element);
  interned_.insert(stored);
  return stored;
}

const Type *TypeTable::pointer(PointerKind kind, const Type *element) {
  // Most pointers are to scalars, and these take no lock.
  if (element->kind == TypeKind::Scalar)
    return &scalarPointers_[static_cast<size_t>(kind)][static_cast<size_t>(element->scalar)];
  return intern({.kind = TypeKind::Pointer, .pointer = kind, .element = element});
}

const Type *TypeTable::array(const Type *element, uint64_t length) {
  return intern({.kind = TypeKind::Array, .length = length, .element = element});
}

const Type *TypeTable::function(llvm::ArrayRef<const Type *> parameters, const Type *result) {
  return intern({.kind = TypeKind::Function, .element = result, .parameters = parameters});
}

const Type *TypeTable::data(DataType &data) {
  return intern({.kind = TypeKind::Data, .data = &data});
}

static std::string toString(llvm::ArrayRef<const Type *> types) {
  std::string text;
  for (const Type *type : types)
    text += (text.empty() ? "" : ", ") + toString(*type);
  return text;
}

std::string toString(const Type &type) {
  switch (type.kind) {
  case TypeKind::Scalar: return std::string(nameOf(type.scalar));
  case TypeKind::Unit: return "unit";
  case TypeKind::String: return "string";
  case TypeKind::Any: return "any";
  case TypeKind::Pointer:
    return fmt::format("{}<{}>", nameOf(type.pointer), toString(*type.element));
  case TypeKind::Array: return fmt::format("array<{}, {}>", toString(*type.element), type.length);
  case TypeKind::Function:
    return fmt::format("fn({}) -> {}", toString(type.parameters), toString(*type.element));
  case TypeKind::Data: break;
  }
  const DataType &data = *type.data;
  if (data.kind == DataKind::Tuple)
    return fmt::format("({})", toString(data.typeArguments));
  if (data.typeArguments.empty())
    return std::string(data.name.name.view());
  return fmt::format("{}<{}>", data.name.name.view(), toString(data.typeArguments));
}

} // namespace kc::core
