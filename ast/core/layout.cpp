#include "ast/core/layout.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace kc::core {

Representation representationOf(const DataType &data) {
  if (data.kind == DataKind::Opaque || data.kind == DataKind::Foreign)
    return Representation::Unknown;
  if (data.fields.empty())
    return Representation::Enum;
  if (data.attributes.has(AttributeKind::Union))
    return Representation::Union;
  if (data.cases.size() == 1)
    return Representation::Struct;
  const auto withFields = llvm::count_if(data.cases, [](const Case &c) { return c.fieldCount; });
  return withFields == 1 ? Representation::TaggedStruct : Representation::TaggedUnion;
}

static uint32_t sizeOfTagFor(const DataType &data) { return data.cases.size() <= 256 ? 1 : 4; }

uint32_t tagSizeOf(const DataType &data) {
  return hasTag(representationOf(data)) ? sizeOfTagFor(data) : 0;
}

bool sameRepresentation(const Type &a, const Type &b) {
  return &a == &b || (a.isPointer() && b.isPointer() && sameRepresentation(*a.element, *b.element));
}

/// Whether C text that kc does not read defines the type, or may add attributes to it.
static bool isShapedByC(const DataType &data) {
  const Attributes &marks = data.attributes;
  return representationOf(data) == Representation::Unknown || data.placement.dropped ||
         marks.has(AttributeKind::Runtime) || marks.has(AttributeKind::Prologue) ||
         marks.has(AttributeKind::Epilogue);
}

Layout::Measure Layout::measure(const Type &type) {
  switch (type.kind) {
  case TypeKind::Scalar: {
    const uint32_t size = (widthOf(type.scalar) + 7) / 8;
    const bool varies = type.is(Scalar::USize) || type.is(Scalar::ISize) || type.is(Scalar::Bool);
    return {size, size, !varies};
  }
  case TypeKind::Unit:
  case TypeKind::Any: return {};
  case TypeKind::String:
  case TypeKind::Pointer:
  case TypeKind::Function: return {pointerSize, pointerSize};
  case TypeKind::Array: {
    Measure array = measure(*type.element);
    array.size = std::min(llvm::SaturatingMultiply(array.size, storedLength(type)), tooLarge);
    return array;
  }
  case TypeKind::Data: break;
  }
  return recordOf(*type.data).whole;
}

const Layout::Record &Layout::recordOf(const DataType &data) {
  std::unique_ptr<Record> &entry = records_[&data];
  if (entry)
    return *entry;
  // A type that wrongly contains itself sees this empty record.
  entry = std::make_unique<Record>();
  Record &record = *entry;
  return record = placeFields(data);
}

/// No target aligns a scalar more strictly than to its size. So where the reference target needs no
/// padding, none does.
Layout::Record Layout::placeFields(const DataType &data) {
  Representation representation = representationOf(data);
  if (representation == Representation::Union && unions_ == Unions::Tagged)
    representation = Representation::TaggedUnion;
  const uint32_t tagSize = hasTag(representation) ? sizeOfTagFor(data) : 0;
  Record record{{.isPortable = tagSize == 0, .isKnown = !isShapedByC(data)}, tagSize, {}};
  Measure &whole = record.whole;
  for (const Variable &field : data.fields) {
    const Measure part = measure(*field.type);
    whole.alignment = std::max(whole.alignment, part.alignment);
    whole.isPortable &= part.isPortable;
    whole.isKnown &= part.isKnown;
  }

  // A union starts where its most strictly aligned member can. Without one, each field is placed
  // by its own alignment.
  const bool hasUnion = representation == Representation::TaggedUnion;
  const uint64_t start = hasUnion ? llvm::alignTo(tagSize, whole.alignment) : tagSize;
  uint64_t size = std::max<uint64_t>(start, 1);
  for (uint32_t caseIndex = 0; caseIndex < data.cases.size(); ++caseIndex) {
    uint64_t end = start;
    for (const Variable &field : data.fieldsOf(caseIndex)) {
      const Measure part = measure(*field.type);
      const uint64_t offset = llvm::alignTo(end, part.alignment);
      whole.isPortable &= offset == end;
      record.offsets.push_back(offset);
      end = std::min(offset + part.size, tooLarge);
    }
    size = std::max(size, end);
  }
  whole.alignment = std::max(whole.alignment, tagSize);
  whole.size = llvm::alignTo(size, whole.alignment);
  whole.isPortable &= whole.isKnown && whole.size == size;
  return record;
}

} // namespace kc::core
